package model_test

import (
	"errors"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/margincheck/margincheck/internal/proptest"
	"github.com/margincheck/margincheck/model"
)

func TestMain(m *testing.M) { proptest.Main(m) }

func scale(t *rapid.T, name string) float64 {
	return proptest.LogUniform(1e-3, 1e3).Draw(t, name)
}

func TestPoliciesKeepTheirPromises(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		k, root := scale(t, "k"), scale(t, "norm")
		angle := proptest.Uniform(0, math.Pi).Draw(t, "angle")
		s := model.State{
			T: scale(t, "t"), Norm2: root * root, Overlap: root * math.Cos(angle), Perp: root * math.Sin(angle),
		}
		near := scale(t, "margin")
		far := near * (1 + scale(t, "gap"))
		delta := proptest.Uniform(0, 1.2).Draw(t, "delta")
		for _, policy := range []model.Policy{
			model.All{}, model.None{}, model.Random{P: k / (1 + k)}, model.Inner{K: k}, model.Band{Lo: k, Hi: 3 * k},
			model.KOverT{K: k}, model.MyopicCost(delta, model.Noise{}), model.CesaBianchi{B: k}, model.Exp{G: k},
		} {
			prob := policy.Prob(s, near)
			if !(0 <= prob && prob <= 1) || prob != policy.Prob(s, -near) {
				t.Fatalf("%v gives %g and %g at ±%g", policy, prob, policy.Prob(s, -near), near)
			}
			if bounded, ok := policy.(model.Bounded); ok {
				if reach, _ := bounded.Reach(s); near > reach && prob != 0 {
					t.Fatalf("%v queries at %g, beyond its reach %g", policy, near, reach)
				}
				between := func(edge float64) bool { return near <= math.Abs(edge) && math.Abs(edge) <= far }
				if prob != policy.Prob(s, far) && !slices.ContainsFunc(policy.(model.Edged).Edges(nil, s), between) {
					t.Fatalf("%v jumps between %g and %g with no edge", policy, near, far)
				}
			}
			turned := s
			turned.Overlap, turned.Perp = -s.Perp, math.Abs(s.Overlap)
			if policy.(model.Blind).Blind() && policy.Prob(turned, near) != prob {
				t.Fatalf("%v is not blind", policy)
			}
		}
	})
}

func TestMyopicCostAtItsEnds(t *testing.T) {
	for _, c := range []struct{ delta, overlap, margin, want float64 }{
		{0, 0.6, 50, 1}, {0.4, 0, 50, 1}, {0.4, -0.6, 50, 1},
		{0.5, 0, 1, 0}, {0.5, 0.6, 1e-9, 0}, {0.5, -0.6, 1e-9, 1},
		{0.7, -0.6, 0.1, 0}, {0.7, -0.6, 5, 1}, {1, -0.6, 50, 0}, {3, -0.6, 50, 0},
	} {
		s := model.State{Norm2: 1, Overlap: c.overlap, Perp: math.Sqrt(1 - c.overlap*c.overlap)}
		if got := model.MyopicCost(c.delta, model.Noise{}).Prob(s, c.margin); got != c.want {
			t.Errorf("%+v: got %g", c, got)
		}
	}
}

func TestValidateNamesTheParameter(t *testing.T) {
	for _, c := range []struct {
		param string
		spoil func(*model.Problem)
	}{
		{"rule", func(p *model.Problem) { p.Rule = nil }},
		{"policy", func(p *model.Problem) { p.Policy = nil }},
		{"policy", func(p *model.Problem) { p.Policy = model.Random{P: math.NaN()} }},
		{"policy", func(p *model.Problem) { p.Policy = model.Band{Lo: 2, Hi: 1} }},
		{"delta", func(p *model.Problem) { p.Policy = model.MyopicCost(-1, model.Noise{}) }},
		{"eta", func(p *model.Problem) { p.Eta = math.NaN() }},
		{"delta", func(p *model.Problem) { p.Delta = math.Inf(1) }},
		{"q0", func(p *model.Problem) { p.Q0 = 0 }},
		{"m0", func(p *model.Problem) { p.M0 = -1 }},
	} {
		p := model.Problem{Rule: model.Hebb{}, Policy: model.All{}, Eta: 1, Q0: 1}
		c.spoil(&p)
		err, ok := errors.AsType[*model.ParamError](p.Validate())
		if !ok || err.Param != c.param || !errors.Is(err, model.ErrInvalid) {
			t.Errorf("%+v: got %v, want an error about %s", p, err, c.param)
		}
	}
}
