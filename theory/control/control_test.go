package control

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory"
	"github.com/margincheck/margincheck/theory/internal/margin"
)

var adatron = model.Problem{Rule: model.Adatron{}, Eta: 1, Delta: 0.3, M0: 0.1, Q0: 1}

var sixFamilies = []Family{Random, Myopic, ConstantInner, ConstantBand, ScheduledInner, ScheduledBand}

func optimize(t rapid.TB, task Task, families ...Family) map[Family]Result {
	t.Helper()
	results, err := Optimize(context.Background(), task, families...)
	if err != nil {
		t.Fatal(err)
	}
	byFamily := map[Family]Result{}
	for _, r := range results {
		if r.Err != nil {
			t.Fatalf("%+v: %v", task, r.Err)
		}
		byFamily[r.Family] = r
	}
	return byFamily
}

func finalPoint(t rapid.TB, p model.Problem, policy model.Policy, horizon float64) model.Point {
	t.Helper()
	p.Policy = policy
	limit, err := theory.Limit(context.Background(), p, []float64{horizon})
	if err != nil {
		t.Fatal(err)
	}
	return limit.Points[0]
}

// displaced stretches and thins a policy. Made from the optimum, it is a close rival.
type displaced struct {
	model.Policy
	stretch, share float64
}

func (d displaced) Prob(s model.State, margin float64) float64 {
	return d.share * d.Policy.Prob(s, margin/d.stretch)
}

func (d displaced) Edges(dst []float64, s model.State) []float64 {
	for _, edge := range d.Policy.(model.Edged).Edges(nil, s) {
		dst = append(dst, edge*d.stretch)
	}
	return dst
}

func TestNoPolicyBeatsTheOptimumOrItsBound(t *testing.T) {
	t.Parallel()
	cheap := model.Problem{Rule: model.Adatron{}, Eta: 1.5, Delta: 0.2, M0: 0.5, Q0: 1}
	dear := cheap
	dear.Delta = 0.55
	tasks := []Task{
		{Problem: cheap, Objective: Cost, Horizon: 3},
		{Problem: dear, Objective: Cost, Horizon: 3},
		{Problem: cheap, Objective: Error, Budget: 0.4, Horizon: 3},
	}
	for _, p := range []model.Problem{
		{Rule: model.Hebb{}, Eta: 1, Delta: 0.55, M0: -0.5, Q0: 1, Noise: model.Noise{Flip: 0.1}},
		{
			Rule: model.Logistic{}, Eta: 2, Delta: 0.25, Q0: 1, Noise: model.Noise{Sigma: 0.5}, Decay: 0.1,
			Rate: model.Anneal{Tau: 1, Power: 1},
		},
	} {
		tasks = append(tasks, Task{Problem: p, Objective: Cost, Horizon: 3, Blocks: 1})
	}
	var optima []Result
	for _, task := range tasks {
		best := optimize(t, task, Optimum)[Optimum]
		optima = append(optima, best)
		if task.Objective == Cost && !(0.998*best.Value <= best.Lower && best.Lower < best.Value) {
			t.Fatalf("%+v: the bound on %g is %g", task, best.Value, best.Lower)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		i := rapid.IntRange(0, len(tasks)-1).Draw(t, "task")
		task, best := tasks[i], optima[i]
		var policy model.Policy
		if rapid.IntRange(0, 5).Draw(t, "kind") == 3 {
			policy = displaced{
				best.Policy, math.Exp(uniformIn(t, "sign", -1, 1) * acrossScales(t, "shift", 1e-3, 1)),
				1 - acrossScales(t, "thin", 1e-3, 1),
			}
		} else {
			var s model.Schedule
			for k := range 3 {
				lo := max(uniformIn(t, "lo", -0.5, 0.7), 0)
				s.Blocks = append(s.Blocks, model.Block{
					End: float64(k + 1), Lo: lo, Hi: lo + acrossScales(t, "width", 0.1, 3),
					P: min(uniformIn(t, "p", 0, 4), 1),
				})
			}
			policy = s
		}
		end := finalPoint(t, task.Problem, policy, task.Horizon)
		if task.Objective == Error && end.Queries > task.Budget*task.Horizon {
			t.Skip("over the budget")
		}
		if value := task.Value(end); !(value >= best.Value*(1-1e-7)) || value < best.Lower || value < best.Certificate {
			t.Fatalf("%+v reaches %.9g, below the optimum of %.9g, whose bound is %.9g", policy, value,
				best.Value, best.Lower)
		}
	})
}

// An optimisation is too slow for a hundred draws, so this takes a few of rapid's examples.
func TestFamiliesNestAndKeepToTheBudget(t *testing.T) {
	t.Parallel()
	tasks := rapid.Custom(func(t *rapid.T) Task {
		return Task{
			Problem: drawLearner(t), Budget: uniformIn(t, "budget", 0.02, 1),
			Horizon: acrossScales(t, "T", 0.3, 5), Blocks: 4,
		}
	})
	for i := range 2 * len(rules) {
		task := tasks.Example(i)
		task.Problem.Rule, task.Objective = rules[i/2], []Objective{Cost, Error}[i%2]
		r := optimize(t, task, sixFamilies...)
		if task.exact() || i == 4 {
			r[Optimum] = optimize(t, task, Optimum)[Optimum]
		}
		pairs := [][2]Family{
			{ConstantBand, ConstantInner}, {ScheduledInner, ConstantInner}, {ScheduledBand, ConstantBand},
			{ScheduledBand, ScheduledInner},
		}
		for family, result := range r {
			if _, known := r[Optimum]; known {
				pairs = append(pairs, [2]Family{Optimum, family})
			}
			if result.Stop == Inexact {
				t.Errorf("%+v: %s expected %.9g, and got %.9g", task, family, result.Estimate, result.Value)
			}
			if rate := result.Final.Queries / task.Horizon; task.Objective == Error && !(rate <= task.Budget+1e-6) {
				t.Errorf("%+v: %s queries at the rate %.9g", task, family, rate)
			}
		}
		for _, pair := range pairs {
			if larger, smaller := r[pair[0]].Value, r[pair[1]].Value; !(larger <= smaller*(1+1e-7)) {
				t.Errorf("%+v: %s has %.9g, and %s inside it %.9g", task, pair[0], larger, pair[1], smaller)
			}
		}
	}
}

// Far margins shrink q so fast here that cutting the top of a band adds queries.
func TestBudgetIsSpentWhenQueriesAreNotMonotoneInTheUpperEdge(t *testing.T) {
	task := Task{
		Problem: model.Problem{Rule: model.Adatron{}, Eta: 0.2, M0: -0.9, Q0: 1}, Objective: Error,
		Budget: 0.1, Horizon: 10,
	}
	if q := optimize(t, task, ConstantBand)[ConstantBand].Final.Queries; math.Abs(q-1) > 1e-5 {
		t.Errorf("Q = %g, want 1", q)
	}
}

func TestResultDoesNotDependOnTheOtherFamilies(t *testing.T) {
	task := Task{Problem: adatron, Objective: Cost, Horizon: 3, Blocks: 3}
	alone, together := optimize(t, task, ScheduledBand), optimize(t, task, Random, ConstantBand, ScheduledBand)
	if a, b := alone[ScheduledBand].Final, together[ScheduledBand].Final; a != b {
		t.Errorf("alone %+v, with others %+v", a, b)
	}
}

func TestOptimumAtExtremePrices(t *testing.T) {
	for delta, policy := range map[float64]model.Policy{0: model.All{}, 50: model.None{}} {
		task := Task{Problem: adatron, Objective: Cost, Horizon: 2}
		task.Problem.Delta = delta
		got, want := optimize(t, task, Optimum)[Optimum].Value, finalPoint(t, task.Problem, policy, 2).Cost
		if math.Abs(got-want) > 1e-9 {
			t.Errorf("Δ = %g: %g, want the %g of %v", delta, got, want, policy)
		}
	}
}

// As that band closes, a switching function that is only rounding would make the policy flicker.
func TestBandThatClosesAtTheBoundaryKeepsOneEdge(t *testing.T) {
	s := model.State{Norm2: 1, Overlap: 0.6, Perp: 0.8}
	// Near u = 0 the function is u φ(0) (costate − cot θ) − costate·u² cot θ/4.
	policy := newFeedback("", margin.NewLearner(adatron),
		margin.Switching{MistakeCost: 1, Price: 0.5, Costate: 0.75 + 1e-8})
	edge := 1e-8 * 4 / (0.75 * 0.75 * math.Sqrt(2*math.Pi))
	for share := 0.015; share < 2; share += 0.01 {
		if got := policy.Prob(s, share*edge); (got == 1) != (share < 1) {
			t.Fatalf("Prob is %g at %g times the edge", got, share)
		}
	}
}

func TestWithoutAGridTheBayesRateIsTheBound(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		rule  model.Rule
		delta float64
		stop  Stop
	}{{model.Logistic{}, 0.05, Certified}, {model.Logistic{}, 0, Certified}, {tiring{}, 0.3, BestFound}} {
		p := model.Problem{Rule: c.rule, Eta: 1, Delta: c.delta, Q0: 1, Noise: model.Noise{Flip: 0.1}}
		r := optimize(t, Task{Problem: p, Objective: Cost, Horizon: 2, Blocks: 1}, Optimum)[Optimum]
		if r.Stop != c.stop || math.Abs(r.Lower-2*min(c.delta, 0.1)) > 1e-9 {
			t.Errorf("%+v: got %+v", c, r)
		}
	}
}

// surprising learns fast over a range of Q that lies between the grid's probes.
type surprising struct{ model.Rule }

func (surprising) At(s model.State) model.Rule {
	x := min(math.Abs(s.Queries-0.004)/0.003, 1)
	return faded{0.1 + 10*(1-x*x)*(1-x*x)}
}

func TestARefutedCertificateIsReportedAndNotUsed(t *testing.T) {
	t.Parallel()
	p := model.Problem{Rule: surprising{}, Eta: 1, Delta: 0.45, Q0: 1}
	r := optimize(t, Task{Problem: p, Objective: Cost, Horizon: 2, Blocks: 1}, Optimum)[Optimum]
	if !r.Refuted() || r.Lower != 0 || r.Stop != BestFound {
		t.Errorf("got %+v", r)
	}
}

func TestMyopicBudget(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		rule  model.Rule
		rate  float64
		binds bool
	}{
		{model.Adatron{}, 0.3, true}, {model.Adatron{}, 1, true}, {model.Perceptron{}, 0.2, true},
		{model.Hebb{}, 0.95, false},
	} {
		p := adatron
		p.Rule = c.rule
		policy, warning, err := MyopicBudget(t.Context(), p, c.rate, 5)
		if err != nil {
			t.Fatal(err)
		}
		spare := c.rate - finalPoint(t, p, policy, 5).Queries/5
		if c.binds != (math.Abs(spare) <= 1e-6) || spare < -1e-6 ||
			c.binds == strings.Contains(warning, "does not bind") {
			t.Errorf("%+v: %g of the rate is spare, with the warning %q", c, spare, warning)
		}
	}
}

func TestBadRequests(t *testing.T) {
	for param, spoil := range map[string]func(*Task){
		"objective": func(t *Task) { t.Objective = "" },
		"budget":    func(t *Task) { t.Objective, t.Budget = Error, math.NaN() },
		"horizon":   func(t *Task) { t.Horizon = 1e9 },
		"blocks":    func(t *Task) { t.Blocks = -1 },
		"eta":       func(t *Task) { t.Problem.Eta = 0 },
		"family":    func(*Task) {},
	} {
		task := Task{Problem: adatron, Objective: Cost, Horizon: 1}
		spoil(&task)
		_, err := Optimize(t.Context(), task, "best")
		if bad, ok := errors.AsType[*model.ParamError](err); !ok || bad.Param != param {
			t.Errorf("a bad %s gave %v", param, err)
		}
	}
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, family := range append(sixFamilies, Optimum) {
		_, err := Optimize(ctx, Task{Problem: adatron, Objective: Error, Budget: 0.3, Horizon: 10}, family)
		if !errors.Is(err, context.Canceled) {
			t.Errorf("%s gave %v", family, err)
		}
	}
}

func BenchmarkLeastCost(b *testing.B) {
	for _, rule := range []model.Rule{model.Logistic{}, model.Perceptron{}, model.Hebb{}, model.Hinge{}} {
		b.Run(fmt.Sprint(rule), func(b *testing.B) {
			var r Result
			for b.Loop() {
				r = optimize(b, Task{
					Problem: model.Problem{Rule: rule, Eta: 1, Delta: 0.2, Q0: 1}, Objective: Cost, Horizon: 20,
				}, Optimum)[Optimum]
			}
			b.ReportMetric(r.Value, "cost")
			b.ReportMetric(100*(1-r.Lower/r.Value), "%gap")
		})
	}
}

func BenchmarkOptimize(b *testing.B) {
	for _, objective := range []Objective{Cost, Error} {
		for _, family := range []Family{Myopic, ScheduledInner, ScheduledBand, Optimum} {
			b.Run(string(objective)+"/"+string(family), func(b *testing.B) {
				var r Result
				for b.Loop() {
					r = optimize(b,
						Task{Problem: adatron, Objective: objective, Budget: 0.3, Horizon: 20}, family)[family]
				}
				b.ReportMetric(r.Value, string(objective))
			})
		}
	}
}
