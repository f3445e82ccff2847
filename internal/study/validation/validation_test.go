package validation

import (
	"math"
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
	if total := designs[1].Alpha * float64(checks); math.Abs(total-1e-3) > 1e-15 ||
		designs[0].Alpha != designs[1].Alpha {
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

// At η = 2 the rule K/t stalls if K is below 7.8175, however late. A threshold that falls
// slightly faster than 1/t stalls too, and one that falls slightly more slowly costs a small power of t.
func TestNoLogarithmIsNamedNearACriticalValue(t *testing.T) {
	fast := learner
	fast.Eta = 2
	for policy, logarithmic := range map[string]bool{
		"k-over-t:7.817": false, "k-over-t:10": true,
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

func TestThresholdsAreWhereTheChanceIsHalfItsLargest(t *testing.T) {
	for policy, want := range map[model.Policy][2]float64{
		model.Band{Lo: 1, Hi: 1.001}: {1, 1.001},
		model.CesaBianchi{B: 0.7}:    {0, 0.7},
		model.Exp{G: 2}:              {0, math.Ln2 / 2},
		model.Random{P: 0.1}:         {0, math.Inf(1)},
		model.None{}:                 {0, 0},
	} {
		lo, hi := Step{Point: model.Point{Norm2: 1, Error: 0.5}}.thresholds(policy)
		if math.Abs(lo-want[0]) > 1e-8 || hi != want[1] && !(math.Abs(hi-want[1]) < 1e-8) {
			t.Errorf("%v: got %g and %g, want %v", policy, lo, hi, want)
		}
	}
}

// A running budget is on and off by turns. To spend 0.1 it must query that share of all samples within its band.
func TestARunningBudgetHasSteadyThresholdsAndAMeanChance(t *testing.T) {
	r, err := tuned(t, costTask, "expr:queries < 0.1*t + 0.01 and abs(margin) < 1")
	if err == nil {
		err = r.solve(t.Context(), costTask)
	}
	if err != nil || len(r.Path) == 0 {
		t.Fatal("no path:", err)
	}
	for _, at := range r.Path {
		want := 1.0
		if at.Queries > 0.1*at.T+0.01-1e-9 {
			want = 0.1 / math.Erf(1/math.Sqrt(2*at.Norm2))
		}
		if got := at.Prob(r.Problem.Policy, 0.5); math.Abs(got-want) > 1e-6 || math.Abs(at.Hi-1) > 1e-6 {
			t.Fatalf("at t = %g the chance is %g up to the margin %g, want %g up to 1", at.T, got, at.Hi, want)
		}
	}
}
