package hjb

import (
	"context"
	"errors"
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/margincheck/margincheck/internal/proptest"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory"
	"github.com/margincheck/margincheck/theory/internal/margin"
)

func TestMain(m *testing.M) { proptest.Main(m) }

func uniformIn(t *rapid.T, name string, lo, hi float64) float64 {
	return proptest.Uniform(lo, hi).Draw(t, name)
}

var problems = []model.Problem{
	{Rule: model.Perceptron{}, Eta: 1, Delta: 0.2, Q0: 1},
	{Rule: model.Hinge{}, Eta: 0.5, Delta: 0.6, M0: -0.5, Q0: 2, Noise: model.Noise{Flip: 0.1}},
	{
		Rule: model.Logistic{}, Eta: 2, Delta: 0.25, Q0: 1, Noise: model.Noise{Sigma: 0.5}, Decay: 0.2,
		Rate: model.Anneal{Tau: 1, Power: 1},
	},
	{Rule: model.Adatron{}, Eta: 3, Delta: 0.3, M0: 0.9, Q0: 1, Noise: model.Noise{Flip: 0.1}},
	{Rule: model.KinouchiCaticha{}, Eta: 1, Delta: 0.2, M0: 0.4, Q0: 1},
}

func TestNoPathLeavesTheBox(t *testing.T) {
	t.Parallel()
	const horizon = 3
	var boxes [][]slab
	for _, p := range problems {
		slabs, err := newEquation(p).enclose(t.Context(), horizon)
		if err != nil {
			t.Fatal(err)
		}
		boxes = append(boxes, slabs)
	}
	rapid.Check(t, func(t *rapid.T) {
		i := rapid.IntRange(0, len(problems)-1).Draw(t, "problem")
		p, e := problems[i], newEquation(problems[i])
		s := boxes[i][int(uniformIn(t, "when", 0, 0.999)*float64(len(boxes[i])))]
		lo := max(uniformIn(t, "lo", -1, 1.5), 0)
		p.Policy = model.Band{Lo: lo, Hi: lo + math.Exp(uniformIn(t, "width", -2, 3))}
		limit, err := theory.Limit(context.Background(), p, []float64{s.to})
		if err != nil {
			t.Fatal(err)
		}
		state := limit.Points[0].State()
		at := e.locate(-math.Asinh(state.Overlap/state.Perp), state)
		for side, normal := range outward {
			if !(normal.dot(at) <= s.at(s.to)[side]) && !(e.flat && side == diagonal) {
				t.Fatalf("%v is past side %d of %v", at, side, s.at(s.to))
			}
		}
	})
}

func TestRoughHamiltonianMatchesTheFineOne(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		e := newEquation(rapid.SampledFrom(problems).Draw(t, "problem"))
		e.flat = false
		at := pair{uniformIn(t, "x", -3, -0.1), uniformIn(t, "y", -2, 2)}
		gradient := pair{uniformIn(t, "Wx", -0.3, 2), uniformIn(t, "Wy", -0.3, 0.3)}
		got, _, err := e.least(1, at, 1, gradient)
		s := e.At(e.state(1, at))
		r := e.switching(&s, 1, gradient).Rates(&s).Value
		drift := pair{r[margin.Angle], r[margin.Norm] - 2*math.Tanh(at[0])*r[margin.Angle]}
		want := r[margin.Mistakes] + e.Problem.Delta*r[margin.Queries] + gradient.dot(drift)
		if err != nil || !(math.Abs(got-want) <= quadratureError*(0.1+math.Abs(gradient.dot(drift)))) {
			t.Fatalf("H = %.9g (%v), want %.9g", got, err, want)
		}
	})
}

// The bound holds for any W, so it must take back all that a wrong one adds.
func TestBoundSeesThroughAWrongValueFunction(t *testing.T) {
	t.Parallel()
	const least = 2.3806351 // from golden/reference/noise.json
	e := newEquation(model.Problem{Rule: model.Hebb{}, Eta: 1, Delta: 0.3, Q0: 1, Noise: model.Noise{Flip: 0.1}})
	slabs, err := e.enclose(t.Context(), 10)
	if err != nil {
		t.Fatal(err)
	}
	e.Problem.Delta = 0.32
	s, err := e.march(t.Context(), slabs, e.mesh(pilotCells))
	if err != nil {
		t.Fatal(err)
	}
	e.Problem.Delta = 0.3
	estimate, _ := s.at(0, e.start())
	shortfall, err := s.shortfall(t.Context())
	// The wrong price adds at most 0.02 T, and so coarse a grid falls short by about 1%.
	if err != nil || !(estimate > least+0.1 && estimate-shortfall < least && shortfall < 0.2+0.015*least) {
		t.Errorf("the estimate is %g and the bound %g (%v), around %g", estimate, estimate-shortfall, err, least)
	}
}

func TestMeshIsExactForCubics(t *testing.T) {
	m := mesh{6, 9}
	f := func(p pair) float64 { return p[0] * p[0] * p[0] * (1 - p[1]*p[1]) }
	slope := func(p pair) pair { return pair{3 * p[0] * p[0] * (1 - p[1]*p[1]), -2 * p[0] * p[0] * p[0] * p[1]} }
	far := func(a, b pair) bool { return !(math.Hypot(a[0]-b[0], a[1]-b[1]) < 1e-10) }
	values := make([]float64, m.nodes())
	for k := range values {
		values[k] = f(m.share(k))
	}
	for k := range values {
		if first, sixth := m.differences(values, k); far(first, slope(m.share(k))) || far(sixth, pair{}) {
			t.Errorf("node %d has the differences %v and %v", k, first, sixth)
		}
		p := pair{0.97 * m.share(k)[0], 0.02 + 0.95*m.share(k)[1]}
		x, y := newStencil(m[0], p[0]), newStencil(m[1], p[1])
		if value, first := m.interpolate(values, &x, &y); far(pair{value}, pair{f(p)}) || far(first, slope(p)) {
			t.Errorf("at %v: %g with the slope %v", p, value, first)
		}
	}
}

// thrifty is Adatron until it has bought two labels per dimension, and then learns thrice as fast.
type thrifty struct{ model.Adatron }

type tripled struct{ model.Adatron }

func (r tripled) Gain(h float64) float64 { return 3 * r.Adatron.Gain(h) }

func (thrifty) At(s model.State) model.Rule {
	if s.Queries > 2 {
		return tripled{}
	}
	return model.Adatron{}
}

func TestNoGridGivesNoBound(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		model.Problem
		horizon float64
		want    error
	}{
		"reads the queries": {model.Problem{Rule: thrifty{}, Eta: 0.3, Delta: 0.2, Q0: 1}, 2.5, model.ErrNoAnswer},
		"stiff": {
			model.Problem{Rule: model.Perceptron{}, Eta: 1, Delta: 0.2, Q0: 1, Decay: 5}, 10, model.ErrNoAnswer,
		},
		"runs away": {model.Problem{Rule: tripled{}, Eta: 10, Delta: 0.2, Q0: 1}, 10, model.ErrDiverged},
	} {
		if _, err := Solve(t.Context(), c.Problem, c.horizon); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
}
