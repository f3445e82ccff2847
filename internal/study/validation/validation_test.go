package validation

import (
	"math"
	"strings"
	"testing"

	"github.com/margincheck/margincheck/internal/catalog"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/theory/control"
	"github.com/margincheck/margincheck/verify"
)

var (
	learner    = model.Problem{Rule: model.Adatron{}, Eta: 1, Delta: 0.1, Q0: 1}
	costTask   = control.Task{Problem: learner, Objective: control.Cost, Horizon: 2}
	budgetTask = control.Task{Problem: learner, Objective: control.Error, Horizon: 2, Budget: 0.35}
)

func requestFor(t testing.TB, task control.Task, policies ...string) Request {
	t.Helper()
	r := Request{Task: task, Design: verify.Design{Dims: []int{50, 100, 200}, Sim: sim.Options{Runs: 100}}}
	for _, text := range policies {
		e, err := Named(text, task)
		if err != nil {
			t.Fatal(err)
		}
		r.Entries = append(r.Entries, e)
	}
	return r
}

func TestALeagueSharesOneChanceOfAFalseAlarm(t *testing.T) {
	r := requestFor(t, costTask, "all", "none", "inner:1")
	r.Inputs, r.InputDims = []sim.Inputs{sim.Sign}, []int{32, 64}
	p := learner
	p.Policy = model.All{}
	designs, err := r.designs(p)
	if err != nil || len(designs) != 2 {
		t.Fatal(designs, err)
	}
	checks := 2 * len(model.Quantities()) * len(designs) * len(r.Entries)
	if total := designs[1].Alpha * float64(checks); math.Abs(total-1e-3) > 1e-15 || designs[0].Alpha != designs[1].Alpha {
		t.Errorf("%d checks have the chance %g in all, want 1e-3", checks, total)
	}
}

func TestGrowthIsNamed(t *testing.T) {
	for policy, want := range map[string]verify.GrowthKind{
		"none":                         verify.GrowthLinear,
		"myopic-cost":                  verify.GrowthLogarithmic,
		"expr:abs(margin) < 1/sqrt(t)": verify.GrowthPower,
		"expr:1 - t/10":                verify.GrowthUnresolved,
		"expr:queries < 5":             verify.GrowthLinear,
	} {
		p, _, err := catalog.WithPolicy(t.Context(), learner, policy, 10)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := nameGrowth(t.Context(), p); err != nil || got.CostGrowth.Kind != want {
			t.Errorf("%s: got %v and error %v, want %s", policy, got.CostGrowth, err, want)
		}
	}
}

// At η = 2 the rule K/t stalls if K is below 7.8128, however late. A threshold that falls
// slightly faster than 1/t stalls too, and one that falls slightly more slowly costs a small power of t.
func TestNoLogarithmIsNamedNearACriticalValue(t *testing.T) {
	fast := learner
	fast.Eta = 2
	for policy, logarithmic := range map[string]bool{
		"k-over-t:7.8": false, "k-over-t:7.812": false, "k-over-t:10": true,
		"expr:abs(margin) < 12/(1+t)^1.001": false, "expr:abs(margin) < 12/(1+t)^0.998": false,
	} {
		p, _, err := catalog.WithPolicy(t.Context(), fast, policy, 10)
		if err != nil {
			t.Fatal(err)
		}
		got, err := nameGrowth(t.Context(), p)
		if err != nil || (got.CostGrowth.Kind == verify.GrowthLogarithmic) != logarithmic {
			t.Errorf("%s: got %v and error %v", policy, got.CostGrowth, err)
		}
	}
}

func TestUnderNoiseTheGrowthIsThatOfTheRegret(t *testing.T) {
	l := sound()
	p := &l.Task.Problem
	p.Noise.Flip, p.Delta = 0.1, 0.25
	p.Policy = model.MyopicCostUnder(p.Delta, p.Noise)
	late, err := nameGrowth(t.Context(), *p)
	row := l.growthRow(Result{Late: late})
	if err != nil || late.CostGrowth.Kind != verify.GrowthLinear || !strings.Contains(row.Statement, "regret over the Bayes rate of 0.1 is logarithmic") {
		t.Errorf("the cost is %v, with the row %v and error %v", late.CostGrowth, row, err)
	}
}

func family(name control.Family, cost float64) control.Result {
	return control.Result{Family: name, Value: cost, Final: model.Point{T: 2, Cost: cost}}
}

// sound is a league of one policy that passes, with a cost of 1.2 against an optimum of 1.
func sound() League {
	return League{
		Task: costTask,
		Results: []Result{{
			Final:   model.Point{T: 2, Cost: 1.2, Error: 0.3, Queries: 1},
			Studies: []Study{{Inputs: sim.Gaussian, Study: verify.Study{Verdict: verify.Pass}}},
			Late:    Late{CostGrowth: verify.Growth{Kind: verify.GrowthBounded}},
		}},
		Ranking: Ranking{
			Best:     family(control.Optimum, 1),
			Families: []control.Result{family(control.Myopic, 1.1), family(control.ConstantInner, 1.2), family(control.Random, 1.3)},
		},
	}
}
