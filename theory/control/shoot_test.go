package control

import (
	"context"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/margincheck/margincheck/internal/proptest"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory"
)

func TestMain(m *testing.M) { proptest.Main(m) }

var rules = []model.Rule{model.Adatron{}, model.Perceptron{}, model.Hebb{}, model.Logistic{}}

func uniformIn(t *rapid.T, name string, lo, hi float64) float64 {
	return proptest.Spread(rapid.Uint64().Draw(t, name), lo, hi)
}

func acrossScales(t *rapid.T, name string, lo, hi float64) float64 {
	return proptest.LogSpread(rapid.Uint64().Draw(t, name), lo, hi)
}

func drawLearner(t *rapid.T) model.Problem {
	q := acrossScales(t, "q", 0.1, 30)
	return model.Problem{
		Rule: rapid.SampledFrom(rules).Draw(t, "rule"), Eta: acrossScales(t, "eta", 0.2, 3),
		Delta: uniformIn(t, "delta", 0, 1), Q0: q, M0: math.Sqrt(q) * math.Tanh(uniformIn(t, "z", -2, 5)),
	}
}

func TestQuickDriftMatchesTheory(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawLearner(t)
		lo := acrossScales(t, "lo", 1e-3, 3)
		hi, start := lo+acrossScales(t, "width", 1e-3, 10), startOf(p)
		s, _ := studentAt(&p, start[angleAxis], start[normAxis])
		var r rates
		s.addBand(&r, lo, hi, &fineRule)
		s.addIdle(&r)
		p.Policy = model.Band{Lo: lo * s.root, Hi: hi * s.root}
		rate, err := theory.Drift(p, p.Start())
		if err != nil {
			t.Fatal(err)
		}
		for axis, want := range (vector{rate.Error * math.Pi * s.cosec, rate.Norm2 / p.Q0, rate.Queries, rate.Mistakes}) {
			if !(math.Abs(r.value[axis]-want) <= 1e-8*(1+math.Abs(want))) {
				t.Fatalf("the rate along axis %d is %.12g, want %.12g", axis, r.value[axis], want)
			}
		}
	})
}

func TestAdjointMatchesFiniteDifferences(t *testing.T) {
	const blocks, step = 3, 1e-5
	rapid.Check(t, func(t *rapid.T) {
		task := Task{Problem: drawLearner(t), Horizon: acrossScales(t, "T", 0.05, 1), Budget: 0.1}
		task.Objective = rapid.SampledFrom([]Objective{Cost, Error}).Draw(t, "objective")
		c := coding{shape: rapid.SampledFrom([]shape{uniform, inner, banded}).Draw(t, "shape"), growth: []float64{1, 1.3, 1}}
		x := make([]float64, blocks*c.stride())
		for i := range x {
			x[i] = uniformIn(t, "x", 0.02, 0.95)
		}
		s := shooter{task: task, tolerance: 1e-11, fuel: math.MaxInt}
		m, gradient := merit{scale: 1, multiplier: 0.5, penalty: 0.1}, make([]float64, len(x))
		at := func(i int, shift float64) (plan, float64, vector) {
			moved := slices.Clone(x)
			moved[i] += shift
			p, err := s.run(context.Background(), c, moved)
			if err != nil {
				t.Fatal(err)
			}
			value, costate := s.price(m, p)
			return p, value, costate
		}
		p, _, costate := at(0, 0)
		c.adjoint(p.shot, x, costate, gradient)
		i := rapid.IntRange(0, len(x)-1).Draw(t, "variable")
		_, above, _ := at(i, step)
		_, below, _ := at(i, -step)
		// The difference quotient carries the integrator's tolerance over the step.
		if want := (above - below) / (2 * step); !(math.Abs(gradient[i]-want) <= 2e-6*(1+math.Abs(want))) {
			t.Fatalf("derivative %d is %.10g, want %.10g", i, gradient[i], want)
		}
	})
}

// The ODE trusts Edges and the event engine trusts Reach, so both must agree with Prob.
func TestPricedPolicyKeepsItsPromises(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawLearner(t)
		s := p.Start()
		policy := &priced{rule: p.Rule, eta: p.Eta, bargain: bargain{weight: acrossScales(t, "weight", 0.1, 10)}}
		if p.Rule == (model.Adatron{}) {
			policy.mistake = float64(rapid.IntRange(0, 1).Draw(t, "mistake"))
		}
		learner, b := policy.at(s)
		var most float64
		grid := make([]float64, 2000)
		for i := range grid {
			grid[i] = 1e-5 * math.Pow(1.007, float64(i))
			most = max(most, b.worth(&learner, grid[i]))
		}
		policy.price = 1e-12 + most*(1-acrossScales(t, "gap", 1e-7, 0.999)) // down to a band that is about to close
		edges := policy.Edges(nil, s)
		reach, _ := policy.Reach(s)
		for _, u := range grid {
			margin := u * learner.root
			passed, _ := slices.BinarySearch(edges, margin)
			worthIt, prob := b.worth(&learner, u) > policy.price, policy.Prob(s, -margin)
			if worthIt != (prob == 1) || worthIt != (passed%2 == 1) || worthIt && margin > reach {
				t.Fatalf("at margin %g: worth it %v, Prob %g, edges %v, reach %g", margin, worthIt, prob, edges, reach)
			}
		}
	})
}
