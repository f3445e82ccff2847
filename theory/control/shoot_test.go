package control

import (
	"context"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/internal/proptest"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory"
	"github.com/margincheck/margincheck/theory/internal/margin"
)

func TestMain(m *testing.M) { proptest.Main(m) }

var rules = []model.Rule{model.Adatron{}, model.Perceptron{}, model.Hebb{}, model.Logistic{}}

func uniformIn(t *rapid.T, name string, lo, hi float64) float64 {
	return proptest.Uniform(lo, hi).Draw(t, name)
}

func acrossScales(t *rapid.T, name string, lo, hi float64) float64 {
	return proptest.LogUniform(lo, hi).Draw(t, name)
}

func drawLearner(t *rapid.T) model.Problem {
	q := acrossScales(t, "q", 0.1, 30)
	p := model.Problem{
		Rule:  rapid.SampledFrom(slices.Concat(rules, rules, ownRules)).Draw(t, "rule"),
		Eta:   acrossScales(t, "eta", 0.2, 3),
		Delta: uniformIn(t, "delta", 0, 1), Q0: q, M0: math.Sqrt(q) * math.Tanh(uniformIn(t, "z", -2, 5)),
	}
	has := func(name string) bool { return rapid.IntRange(0, 2).Draw(t, name) == 1 }
	if has("flips") {
		p.Noise.Flip = uniformIn(t, "flip", 0, 0.4)
	}
	if has("probit") {
		p.Noise.Sigma = acrossScales(t, "sigma", 0.02, 3)
	}
	if has("decays") {
		p.Decay = acrossScales(t, "decay", 0.01, 0.5)
	}
	if has("anneals") {
		p.Rate = model.Anneal{Tau: acrossScales(t, "tau", 0.3, 10), Power: 1}
	}
	switch rapid.IntRange(0, 7).Draw(t, "stateful") {
	case 3:
		p.Rule = tiring{}
	case 5:
		p.Rule, p.Eta, p.M0 = model.KinouchiCaticha{Noise: p.Noise}, min(p.Eta, 1.5), max(p.M0, 0.3*math.Sqrt(q))
	}
	return p
}

func TestQuickDriftMatchesTheory(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawLearner(t)
		lo := acrossScales(t, "lo", 1e-3, 3)
		hi, start := lo+acrossScales(t, "width", 1e-3, 10), margin.Start(p)
		s, _ := margin.NewLearner(p).StudentAt(0, start[:])
		r := s.Unqueried()
		rule := numeric.Gauss(11)
		s.AddBand(&r, lo, hi, &rule)
		p.Policy = model.Band{Lo: lo * s.Root, Hi: hi * s.Root}
		rate, err := theory.Drift(p, p.Start())
		if err != nil {
			t.Fatal(err)
		}
		for axis, want := range (margin.Vector{
			rate.Error * math.Pi * s.Cosec, rate.Norm2 / p.Q0, rate.Queries, rate.Mistakes,
		}) {
			if !(math.Abs(r.Value[axis]-want) <= 1e-8*(1+math.Abs(want))) {
				t.Fatalf("the rate along axis %d is %.12g, want %.12g", axis, r.Value[axis], want)
			}
		}
	})
}

// drawStructure gives a learner a spectrum, or a mixture in place of its teacher.
func drawStructure(t *rapid.T, p model.Problem) model.Problem {
	if _, oracle := p.Rule.(model.KinouchiCaticha); oracle || rapid.Bool().Draw(t, "spectrum") {
		p.Spectrum = &model.Spectrum{}
		for j := range rapid.IntRange(1, 3).Draw(t, "groups") {
			p.Spectrum.Groups = append(p.Spectrum.Groups,
				model.Group{
					Variance: acrossScales(t, "v", 0.2, 2), Share: uniformIn(t, "f", 0.1, 1),
					Teacher: [...]float64{1, 3, 0}[j],
				})
		}
		return p
	}
	if p.Rule == (tiring{}) {
		p.Rule = fading{}
	}
	p.Mixture, p.M0, p.Noise = proptest.Mixture().Draw(t, "mixture"), 0, model.Noise{}
	return p
}

// fading is a blind rule that reads the norm and the queries.
type fading struct {
	model.Logistic
}

func (fading) Blind() bool { return true }
func (fading) At(s model.State) model.Rule {
	return faded{1 / (1 + s.Queries + math.Sqrt(s.Norm2)/3)}
}

type faded struct{ factor float64 }

func (r faded) Gain(h float64) float64 { return r.factor * model.Hinge{}.Gain(h) }
func (r faded) Loss(h float64) float64 { return r.factor * model.Hinge{}.Loss(h) }
func (faded) Kinks() []float64         { return []float64{1} }

func TestRecordedRunMatchesTheLimit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		task := Task{Problem: drawStructure(t, drawLearner(t)), Horizon: acrossScales(t, "T", 0.05, 1), Grading: 2}
		s := task.shooter(DefaultBlocks)
		s.tolerance = 1e-10
		lo, width, chance := uniformIn(t, "lo", 0, 1), acrossScales(t, "width", 0.1, 10), uniformIn(t, "p", 0.1, 1)
		run, err := s.shoot(context.Background(), 2, func(k int, _ model.State) model.Block {
			return model.Block{Lo: float64(k) * lo, Hi: lo + width, P: chance}
		})
		if err != nil {
			t.Fatal(err)
		}
		task.Problem.Policy = run.schedule()
		limit, err := theory.Limit(context.Background(), task.Problem, []float64{task.Horizon})
		if err != nil {
			t.Fatal(err)
		}
		got, want := run.end, limit.Points[0]
		gap := math.Abs(errorAt(got[margin.Angle])-want.Error) + math.Abs(got[margin.Queries]-want.Queries) +
			math.Abs(got[margin.Mistakes]-want.Mistakes)
		if !(gap < 1e-7) {
			t.Fatalf("the run ends at %v, which is %g from %+v", got, gap, want)
		}
	})
}

func TestAdjointMatchesFiniteDifferences(t *testing.T) {
	const blocks, step = 3, 1e-5
	rapid.Check(t, func(t *rapid.T) {
		task := Task{Problem: drawLearner(t), Horizon: acrossScales(t, "T", 0.05, 1), Budget: 0.1}
		task.Objective = rapid.SampledFrom([]Objective{Cost, Error}).Draw(t, "objective")
		if rapid.Bool().Draw(t, "structured") {
			task.Problem, task.Grading = drawStructure(t, task.Problem), 2
		}
		c := encoding{
			shape: rapid.SampledFrom([]shape{uniform, inner, banded}).Draw(t, "shape"), growth: []float64{1, 1.3, 1},
		}
		x := make([]float64, blocks*c.stride())
		for i := range x {
			x[i] = uniformIn(t, "x", 0.02, 0.95)
		}
		s := task.shooter(DefaultBlocks)
		s.tolerance = 1e-11
		const multiplier = 0.5
		m := merit{weight: margin.Vector{margin.Queries: task.Problem.Delta, margin.Mistakes: 1}}
		if task.Objective == Error {
			m.weight = margin.Vector{margin.Angle: 1}
		}
		gradient := make([]float64, len(x))
		at := func(i int, shift float64) float64 {
			moved := slices.Clone(x)
			moved[i] += shift
			p, err := s.run(context.Background(), c, moved)
			if err != nil {
				t.Fatal(err)
			}
			e := s.evaluate(m, p)
			if task.Objective == Cost {
				e.Gradient(0, gradient)
				return e.Value
			}
			e.Gradient(multiplier, gradient)
			return e.Value + multiplier*e.Excess
		}
		i := rapid.IntRange(0, len(x)-1).Draw(t, "variable")
		above, below := at(i, step), at(i, -step)
		at(i, 0)
		// The difference quotient carries the integrator's tolerance over the step.
		if want := (above - below) / (2 * step); !(math.Abs(gradient[i]-want) <= 2e-6*(1+math.Abs(want))) {
			t.Fatalf("derivative %d is %.10g, want %.10g", i, gradient[i], want)
		}
	})
}

// The ODE trusts Edges and the event engine trusts Reach, so both must agree with Prob.
func TestFeedbackPolicyKeepsItsPromises(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawLearner(t)
		s := p.Start()
		policy := newFeedback("", margin.NewLearner(p), margin.Switching{Costate: acrossScales(t, "costate", 0.1, 10)})
		if p.Rule == (model.Adatron{}) {
			policy = newFeedback("", policy.learner, margin.Switching{
				Costate: policy.Costate, MistakeCost: float64(rapid.IntRange(0, 1).Draw(t, "mistake")),
			})
		}
		student, benefit := policy.inForce(s) // at a price of 0
		var most float64
		grid := make([]float64, 2000)
		for i := range grid {
			grid[i] = 1e-5 * math.Pow(1.007, float64(i))
			most = max(most, benefit.At(&student, grid[i]))
		}
		policy.Price = 1e-12 + most*(1-acrossScales(t, "gap", 1e-7, 0.999)) // down to a band that is about to close
		edges := policy.Edges(nil, s)
		reach, _ := policy.Reach(s)
		for _, u := range grid {
			omega := u * student.Root
			passed, _ := slices.BinarySearch(edges, omega)
			worthIt, prob := benefit.At(&student, u) > policy.Price, policy.Prob(s, -omega)
			if worthIt != (prob == 1) || worthIt != (passed%2 == 1) || worthIt && omega > reach {
				t.Fatalf("at margin %g: worth it %v, Prob %g, edges %v, reach %g", omega, worthIt, prob, edges, reach)
			}
		}
	})
}
