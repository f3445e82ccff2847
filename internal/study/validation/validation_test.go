package validation

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/margincheck/margincheck/internal/policy/wellformed"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/model/catalog"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/theory/control"
	"github.com/margincheck/margincheck/verify"
)

var (
	learner    = model.Problem{Rule: model.Adatron{}, Eta: 1, Delta: 0.1, Q0: 1}
	costTask   = control.Task{Problem: learner, Objective: control.Cost, Horizon: 2}
	budgetTask = control.Task{Problem: learner, Objective: control.Error, Horizon: 2, Budget: 0.35}
)

func TestTuning(t *testing.T) {
	for _, c := range []struct {
		task                  control.Task
		policy, best, warning string
	}{
		// Early on a label is cheaper than a mistake, so more is better; under a budget, as much as fits.
		{costTask, "p; p = [0.1, 0.5, 1]", "p = 1", "p is at the edge"},
		{budgetTask, "p; p = linspace(0.1, 0.9, 9)", "p = 0.3", ""},
		{budgetTask, "p; p = [0.5, 0.9]", "p = 0.5", ""},
		{costTask, "queries < 1 + r*t; r = [0.1, 2]", "r = 2", "left out 1 of the grid's 2"},
	} {
		r, err := choose(t.Context(), Request{Task: c.task, Policy: "expr:" + c.policy})
		warnings := strings.Join(r.Warnings, "\n")
		if err != nil || !strings.HasSuffix(r.Policy, c.best) || !strings.Contains(warnings, c.warning) || c.warning == "" && warnings != "" {
			t.Errorf("%s: chose %s with warnings %q and error %v", c.policy, r.Policy, warnings, err)
		}
	}
	_, err := choose(t.Context(), Request{Task: costTask, Policy: "expr:queries < r*t; r = [0.1, 0.2]"})
	if !errors.Is(err, model.ErrNoAnswer) {
		t.Errorf("a grid that slides throughout: got %v", err)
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
		if got, _, err := nameGrowth(t.Context(), p); err != nil || got.Kind != want {
			t.Errorf("%s: got %v and error %v, want %s", policy, got, err, want)
		}
	}
}

// sound is a result that passes, with a cost of 1.2 against an optimum of 1.
func sound() Result {
	return Result{
		Task: costTask, Path: []model.Point{{T: 2, Cost: 1.2, Error: 0.3, Queries: 1}},
		Studies: []Study{{sim.Gaussian, verify.Study{Verdict: verify.Pass}}},
		Growth:  verify.Growth{Kind: verify.GrowthBounded},
		Ranking: Ranking{
			Best:     control.Result{Family: control.Optimum, Value: 1},
			Families: []control.Result{{Value: 1.1}, {Value: 1.2}, {Value: 1.3}},
		},
	}
}

func TestVerdicts(t *testing.T) {
	failed := verify.Study{Verdict: verify.Fail, Orders: []verify.Order{{Verdict: verify.Pass}, {Quantity: model.Cost, Verdict: verify.Fail, Note: "why"}}}
	for _, c := range []struct {
		change func(*Result)
		want   verify.Verdict
		says   string
	}{
		{func(*Result) {}, verify.Pass, "20% above the global optimum, 1. It ranks 2 of 4"},
		{func(r *Result) { r.Path[0].Cost = 1 - 1e-7 }, verify.Pass, "equals the global optimum"},
		{func(r *Result) { r.Path[0].Cost = 0.999 }, verify.Fail, "one of the two is wrong"},
		{func(r *Result) { r.Path[0].Cost, r.Ranking.Best.Family = 0.9, control.ScheduledBand }, verify.Pass, "10% below the best schedule found"},
		{func(r *Result) { r.Ranking = Ranking{Best: control.Result{Value: math.NaN()}} }, verify.Unresolved, "nothing to compare"},
		{func(r *Result) { r.Growth.Kind = verify.GrowthUnresolved }, verify.Pass, "growth of the cost is unresolved"},
		{func(r *Result) { r.Task = budgetTask }, verify.Fail, "overspends: its query rate is 0.5"},
		{func(r *Result) { r.Promises = []wellformed.Finding{{Err: errors.New("broken")}} }, verify.Fail, "broken"},
		{func(r *Result) { r.Studies = append(r.Studies, Study{sim.Sign, failed}) }, verify.Fail, "sign inputs, SGD does not concentrate on the ODE: for cost, why"},
	} {
		r := sound()
		c.change(&r)
		said := slices.ContainsFunc(r.Rows(), func(row Row) bool { return strings.Contains(row.Statement, c.says) })
		if r.Verdict() != c.want || !said {
			t.Errorf("got %s and %v, want %s and %q", r.Verdict(), r.Rows(), c.want, c.says)
		}
	}
}
