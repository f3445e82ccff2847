package validation

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/margincheck/margincheck/internal/evidence"
	"github.com/margincheck/margincheck/internal/proptest"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory"
	"github.com/margincheck/margincheck/theory/control"
)

func tuned(t testing.TB, task control.Task, policy string) (*Result, error) {
	r := requestFor(t, task, policy)
	return r.choose(t.Context(), 0)
}

func TestTuning(t *testing.T) {
	for _, c := range []struct {
		task                  control.Task
		policy, best, warning string
	}{
		// Early on a label is cheaper than a mistake, so more is better; under a budget, as much as fits.
		{costTask, "expr:p; p = [0.1, 0.5, 1]", "p = 1", "p, 1, is at the edge"},
		{costTask, "expr:p; p = 0.1..0.7", "p = 0.7", "p, 0.7, is at the edge"},
		{costTask, "random", "random:1", ""},
		{budgetTask, "expr:p; p = linspace(0.1, 0.9, 9)", "p = 0.3", ""},
		{budgetTask, "expr:p; p = [0.5, 0.9]", "p = 0.5", ""},
		{budgetTask, "expr:p; p = 0.5..0.9", "p = 0.5", "edge"},
		{budgetTask, "expr:p; p = 0.1..0.3", "p = 0.3", "edge"},
		{budgetTask, "expr:p*c; p = 0..1; c = [0.1, 0.5]", "p = 0.7; c = 0.5", ""},
		{budgetTask, "First", "first:0.7", ""},
		{budgetTask, "myopic-budget", "myopic-budget:0.35", ""},
		{costTask, "expr:p; p = [1, 2]", "p = 1", "left out 1 of the 2"},
	} {
		r, err := tuned(t, c.task, c.policy)
		warnings := strings.Join(r.warnings, "\n")
		if err != nil || !strings.HasSuffix(r.Policy, c.best) || !strings.Contains(warnings, c.warning) ||
			c.warning == "" && warnings != "" {
			t.Errorf("%s: chose %s with warnings %q and error %v", c.policy, r.Policy, warnings, err)
		}
	}
	if _, err := tuned(t, costTask, "expr:p; p = 2..3"); !errors.Is(err, model.ErrInvalid) {
		t.Errorf("a range without any probability: got %v", err)
	}
}

func TestAPolicyWithMemoryIsTunedOnRuns(t *testing.T) {
	r, err := tuned(t, budgetTask, "variable-uncertainty")
	if rate := r.Tuning.Best.QueryRate; err != nil || !(budgetTask.Budget/2 < rate && rate <= budgetTask.Budget) {
		t.Errorf("%s has the query rate %g at d = %d, with error %v", r.Policy, rate, r.Tuning.D, err)
	}
}

// The quick solution, on which a network is tuned, gives K/t too few queries.
func TestANetworkThatIsTunedToABudgetKeepsToIt(t *testing.T) {
	task := control.Task{Problem: learner, Objective: control.Error, Horizon: 1}
	task.Problem.Rule = model.Logistic{}
	task.Problem.Network = &model.Network{Readout: []float64{1}, Activation: model.GeLU}
	for _, task.Budget = range []float64{0.05, 0.1} {
		r, err := tuned(t, task, "k-over-t")
		if err == nil {
			err = r.solve(t.Context(), task)
		}
		if share := r.QueryRate() / task.Budget; err != nil || !(0.98 < share && share <= 1) {
			t.Errorf("%s spends %g of the budget %g, with error %v", r.Policy, share, task.Budget, err)
		}
	}
}

// Package control tunes the same families by adjoints, on equations of its own.
func TestASearchFindsWhatControlFinds(t *testing.T) {
	dear := costTask
	dear.Problem.Delta = 0.4
	for _, c := range []struct {
		task   control.Task
		policy string
		family control.Family
	}{
		{dear, "inner", control.ConstantInner},
		{dear, "expr:a < abs(margin) < a + w; a = 0..1; w = 1..3", control.ConstantBand},
		{budgetTask, "expr:a < abs(margin) < a + w; a = 0..3; w = 0.1..20", control.ConstantBand},
	} {
		want, err := control.Optimize(t.Context(), c.task, c.family)
		if err != nil {
			t.Fatal(err)
		}
		r, err := tuned(t, c.task, c.policy)
		got := r.Tuning.Best
		if err != nil || math.Abs(got.Value/want[0].Value-1) > 1e-5 {
			t.Errorf("%s gives %.8g and error %v, want %.8g", r.Policy, got.Value, err, want[0].Value)
		}
		if rate := got.QueryRate; c.task.Budget > 0 && math.Abs(rate/c.task.Budget-1) > 1e-8 {
			t.Errorf("%s has the query rate %.12g, want the budget", r.Policy, rate)
		}
	}
}

const decaying = "expr:abs(margin) < a*sqrt(q)*exp(-queries/b); a = 0.1..10; b = 0.5..50"

var decayingTask = control.Task{Problem: model.Problem{Rule: model.Adatron{}, Eta: 1, Delta: 0.2, Q0: 1},
	Objective: control.Cost, Horizon: 10}

func TestTwoParametersComeNearTheOptimum(t *testing.T) {
	if !evidence.FullTier() {
		t.Skip("in the full tier: set MARGINCHECK_FULL=1")
	}
	optimum, err := control.Optimize(t.Context(), decayingTask, control.Optimum)
	if err != nil {
		t.Fatal(err)
	}
	r, err := tuned(t, decayingTask, decaying)
	if gap := r.Tuning.Best.Value/optimum[0].Value - 1; err != nil || !(0 < gap && gap < 0.004) {
		t.Errorf("%s has the gap %g, with error %v", r.Policy, gap, err)
	}
}

func BenchmarkTune(b *testing.B) {
	for b.Loop() {
		r, err := tuned(b, decayingTask, decaying)
		if err != nil {
			b.Fatal(err)
		}
		b.ReportMetric(float64(len(r.Tuning.Trials)), "trials")
	}
}

// Each family is flat over most of its range, where it buys every label or none.
func TestNoMemberOfAFamilyBeatsTheTunedOne(t *testing.T) {
	dear := decayingTask
	dear.Problem.Delta = 0.3
	for _, c := range []struct {
		task    control.Task
		formula string
		names   []string
	}{
		{decayingTask, "t < s", []string{"s"}},
		{dear, "abs(margin) < a/(1+t)", []string{"a"}},
		{dear, "abs(margin) < a*exp(-t/b)", []string{"a", "b"}},
		{budgetTask, "p*(abs(margin) < a)/(1 + p)", []string{"a", "p"}},
	} {
		if len(c.names) > 1 && !evidence.FullTier() {
			continue
		}
		var families []*Result
		for _, top := range []float64{30, 1e7} {
			policy := "expr:" + c.formula
			for _, name := range c.names {
				policy += fmt.Sprintf("; %s = 0..%g", name, top)
			}
			r, err := tuned(t, c.task, policy)
			if err != nil {
				t.Fatal(err)
			}
			families = append(families, r)
		}
		narrow, wide := families[0].Tuning.Best.Value, families[1].Tuning.Best.Value
		if wide > narrow*(1+1e-5) {
			t.Errorf("%s gives %.7g, and in a narrower range %s gives %.7g",
				families[1].Policy, wide, families[0].Policy, narrow)
		}
		entry := requestFor(t, c.task, families[0].Given).Entries[0]
		rapid.Check(t, func(drawn *rapid.T) {
			var x []float64
			for _, name := range c.names {
				x = append(x, 30*math.Pow(10, proptest.Uniform(-2, 0).Draw(drawn, name)))
			}
			p, _, err := entry.Build(t.Context(), c.task.Problem, x)
			if err != nil {
				drawn.Fatal(err)
			}
			final, err := theory.Curve(t.Context(), p, []float64{c.task.Horizon})
			if err != nil {
				drawn.Fatal(err)
			}
			if value := c.task.Value(final[0]); overspend(c.task, final[0].Queries) == 0 && value < narrow*(1-1e-5) {
				drawn.Fatalf("%v gives %.7g, and %s gives %.7g", x, value, families[0].Policy, narrow)
			}
		})
	}
}
