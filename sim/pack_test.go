package sim_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/margincheck/margincheck/internal/catalog"
	"github.com/margincheck/margincheck/internal/num/array"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
)

func compiled(t testing.TB, text string) model.Policy {
	p, _, err := catalog.WithPolicy(t.Context(), adatronWith(nil), "expr:"+text, 1)
	if err != nil {
		t.Fatal(err)
	}
	return p.Policy
}

// requireSameAlone compares runs in one pack with the same runs on a worker each,
// where Prob and Gain are called, bit for bit.
func requireSameAlone(t *testing.T, p model.Problem, d, runs int) {
	t.Helper()
	for _, name := range sim.Kernels() {
		o := sim.Options{D: d, Runs: runs, Engine: sim.Reduced, Kernel: name, Workers: runs}
		o.Times = []float64{0, 70 / float64(d), 300 / float64(d)}
		want := runsOf(t, p, o)
		o.Workers = 1
		var got [][]model.Point
		if runs <= array.Width {
			got = sim.InLanes(t.Context(), p, o)
		} else {
			got = runsOf(t, p, o)
		}
		if !slices.EqualFunc(got, want, slices.Equal) {
			t.Fatalf("%v under %v with %v, on %s at d = %d:\n got %+v\nwant %+v",
				p.Rule, p.Policy, p.Features(), name, d, got, want)
		}
	}
}

// averaging queries below a threshold that follows the margins of its mistakes, and reads all of the state.
type averaging struct{}

func (averaging) Variables() []model.Variable {
	return []model.Variable{{Name: "a"}, {Name: "s", Start: 1}}
}

func (averaging) Prob(s model.State, margin float64) float64 {
	return only(math.Abs(margin) < s.Memory[1])
}

func (averaging) Rates(s model.State, margin float64, queried, wrong bool) model.Memory {
	return model.Memory{
		only(queried) + s.Queries + s.Norm2, only(wrong)*(2*math.Abs(margin)-s.Memory[1]) + s.Memory[0]/99,
	}
}

func TestEveryFormHasTheBitsOfItsPolicyOrRule(t *testing.T) {
	noise := model.Noise{Flip: 0.1, Sigma: 0.3}
	policies := []model.Policy{
		model.All{}, model.None{}, model.Random{P: 0.3}, model.Inner{K: 0.7}, model.Inner{K: 1e19},
		model.Band{Lo: 0.2, Hi: 1}, model.KOverT{K: 2}, model.CesaBianchi{B: 1. / 3}, model.Exp{G: 2},
		model.MyopicCost(0.2, model.Noise{}), model.MyopicCost(0, model.Noise{}), model.MyopicCost(0.3, noise),
		model.Schedule{Blocks: []model.Block{
			{End: 1, Hi: math.Inf(1), P: 1}, {End: 2, Lo: 0.1, Hi: 1, P: 0.5}, {End: 3, Hi: 0.4, P: 1},
		}},
		compiled(t, "abs(margin) < 3/(1+t)"), compiled(t, "exp(-margin^2*t)"),
		compiled(t, "queries < 2 and abs(margin) <= error*sqrt(q) ? 1 : normcdf(m - t)"),
		compiled(t, "sigmoid(s - abs(margin)); s(0) = 1; ds/dt = s*(wrong - 0.3*queried) + x; x(0) = 0; dx/dt = -s"),
		compiled(t, "margin > 0 ? 1 + 4e-16 : margin < -1 ? -1e-16 : 0.5"), averaging{},
		model.PolicyFunc(func(s model.State, margin float64) float64 {
			return math.Abs(math.Sin(s.T + 2*s.Norm2 + 3*s.Queries + 4*s.Overlap + 5*s.Perp + margin))
		}),
	}
	rules := []model.Rule{
		model.Adatron{}, model.Perceptron{}, model.Hebb{}, model.Logistic{}, model.Hinge{},
		model.KinouchiCaticha{Noise: noise}, gainFunc(math.Cos),
	}
	for _, text := range []string{"expr:max(1-h, 0)", "expr:(1 - tanh(h))*exp(-queries/(1+t))/sqrt(q)"} {
		p, err := catalog.WithSetting(adatronWith(nil), catalog.Setting{Rule: text})
		if err != nil {
			t.Fatal(err)
		}
		rules = append(rules, p.Rule)
	}
	for _, policy := range policies {
		for _, rule := range rules {
			p := model.Problem{Rule: rule, Policy: policy, Eta: 0.7, Delta: 0.1, M0: 0.5, Q0: 2}
			requireSameAlone(t, p, 40, 6)
			p.Noise, p.Decay, p.Rate = noise, 0.1, model.Anneal{Tau: 2, Power: 0.5}
			requireSameAlone(t, p, 40, 6)
			p.Spectrum = &model.Spectrum{
				Groups: []model.Group{{Variance: 2, Share: 1, Teacher: 1}, {Variance: 1, Share: 3}},
			}
			requireSameAlone(t, p, 40, 6)
		}
	}
}

func TestARunIsTheSameInAPackOfAnyWidth(t *testing.T) {
	p := model.Problem{Rule: model.Logistic{}, Policy: model.CesaBianchi{B: 1}, Eta: 1, Q0: 1}
	for i, runs := range []int{2, 3, 4, 5, 15, 16, 17, 63, 64, 65, 127, 128, 129} {
		requireSameAlone(t, p, 2+i, runs)
	}
}

func TestAPackFailsAsItsFirstBadRunDoesAlone(t *testing.T) {
	rarely := func(bad float64) model.Rule {
		return gainFunc(func(h float64) float64 {
			if h > 3.2 {
				return bad
			}
			return 0
		})
	}
	for _, p := range []model.Problem{
		adatronWith(compiled(t, "abs(margin - 1) < 0.02 and t > 1 ? 1 + queries : 0.5")),
		adatronWith(compiled(t, "sqrt(3.2*queries/(t+1e-9) + 2 - margin) < 1.5")),
		{Rule: rarely(math.NaN()), Policy: model.All{}, Eta: 1, Q0: 1},
		{Rule: rarely(math.Inf(1)), Policy: model.All{}, Eta: 1, Q0: 1},
		{Rule: rarely(1e60), Policy: model.All{}, Eta: 1, Q0: 1},
	} {
		for _, name := range sim.Kernels() {
			outcome := func(workers int) string {
				delivered := 0
				o := sim.Options{D: 20, Runs: 100, Times: []float64{3}, Kernel: name, Workers: workers}
				err := sim.Each(t.Context(), p, o, func(int, []model.Point) error { delivered++; return nil })
				if err == nil {
					t.Errorf("%v: no run failed", p.Policy)
				}
				return fmt.Sprint(delivered, " runs, then: ", err)
			}
			if got, want := outcome(1), outcome(100); got != want {
				t.Errorf("in a pack: %s\nalone: %s", got, want)
			}
		}
	}
}
