package validation

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/margincheck/margincheck/internal/num/stats"
	"github.com/margincheck/margincheck/internal/policy/wellformed"
	"github.com/margincheck/margincheck/internal/study/extrapolation"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/theory/control"
	"github.com/margincheck/margincheck/verify"
)

type remembering struct{ model.Adaptive }

// extrapolated gives a policy memory, and a cost of which a verdict allows 5 standard errors of 0.01.
func extrapolated(cost float64) func(*League, *Result) {
	return func(_ *League, r *Result) {
		s := &extrapolation.Study{Z: 5, Verdict: verify.Pass}
		r.Final.Cost = cost
		for _, q := range extrapolation.Quantities() {
			s.Limits = append(s.Limits, extrapolation.Limit{Quantity: q, Estimate: stats.Estimate{Value: r.Final.Get(q), SE: 0.01}, Verdict: verify.Pass})
		}
		r.Problem.Adaptive, r.Studies[0].Extrapolation = remembering{}, s
	}
}

// doubted is extrapolated, with a verdict on one quantity that is not a pass.
func doubted(q int, verdict verify.Verdict, value float64) func(*League, *Result) {
	return func(l *League, r *Result) {
		extrapolated(1.2)(l, r)
		s := &r.Studies[0]
		limit := &s.Extrapolation.Limits[q]
		s.Verdict, s.Extrapolation.Verdict, limit.Verdict, limit.Value, limit.Note = verdict, verdict, verdict, value, "why"
	}
}

func TestVerdicts(t *testing.T) {
	failed := verify.Study{Verdict: verify.Fail, Orders: []verify.Order{{Verdict: verify.Pass}, {Quantity: model.Cost, Verdict: verify.Fail, Note: "why"}}}
	bounded := func(stop control.Stop, lower, cost float64) func(*League, *Result) {
		return func(l *League, r *Result) {
			l.Ranking.Best.Stop, l.Ranking.Best.Lower, r.Final.Cost = stop, lower, cost
		}
	}
	for _, c := range []struct {
		change func(*League, *Result)
		want   verify.Verdict
		says   string
	}{
		{func(*League, *Result) {}, verify.Pass, "20% above the global optimum, 1. It ranks 3 of 5"},
		{bounded(control.BestFound, 0.8, 0.9), verify.Pass, " is 10% below the best policy found, 1. It ranks 1 of 5"},
		{bounded(control.BestFound, 0.8, 0.7), verify.Fail, "below the lower bound of 0.8"},
		{bounded(control.Certified, 0.999, 0.9995), verify.Pass, "respects the lower bound of 0.999"},
		{bounded(control.Certified, 0.999, 0.998), verify.Fail, "below the lower bound of 0.999"},
		{func(_ *League, r *Result) { r.Final.Cost = 1 - 1e-7 }, verify.Pass, "equals the global optimum, 1. It ranks 2 of 5"},
		{bounded(control.Certified, 0.999, 0.999-1e-7), verify.Pass, "respects the lower bound"},
		{bounded(control.BestFound, 0, 0.5), verify.Pass, "nothing tests its value from below"},
		{bounded(control.Converged, 0.8, 0.9), verify.Fail, "Its cost is 10% below the global optimum, so one of the two is wrong"},
		{func(_ *League, r *Result) { r.Final.Cost = 0.999 }, verify.Fail, "Its cost is 0.1% below the global optimum"},
		{extrapolated(0.96), verify.Pass, "(extrapolated in d; 95% interval 0.94 to 0.98) is 4% below the global optimum"},
		{extrapolated(0.94), verify.Fail, "one of the two is wrong"},
		{func(l *League, r *Result) { extrapolated(1.96)(l, r); l.Ranking.Best.Value = 2 }, verify.Pass, "no lower than any policy's can be"},
		{extrapolated(1.2), verify.Pass, "SGD concentrates as d grows. The policy has memory"},
		{doubted(1, verify.Fail, math.NaN()), verify.Fail, "SGD has no limit: for queries, why."},
		{doubted(0, verify.Unresolved, math.NaN()), verify.Unresolved, "SGD shows no limit at these dimensions: for error, why."},
		{doubted(2, verify.Unresolved, 1.2), verify.Unresolved, "SGD has a limit only roughly known: for cost, why."},
		{func(l *League, r *Result) { r.Final.Cost, l.Ranking.Best = 0.99, l.Ranking.Families[0] }, verify.Pass, "10% below the best schedule found, 1.1. It ranks 1 of 4"},
		{func(l *League, _ *Result) { l.Ranking = Ranking{Best: control.Result{Value: math.NaN()}} }, verify.Pass, "no tuned family to compare"},
		{func(_ *League, r *Result) { r.Late.CostGrowth.Kind = verify.GrowthUnresolved }, verify.Pass, "growth of the cost is unresolved"},
		{func(l *League, _ *Result) { l.Task = budgetTask }, verify.Fail, "overspends: its query rate is 0.5"},
		{func(_ *League, r *Result) { r.Promises = []wellformed.Finding{{Err: errors.New("broken")}} }, verify.Fail, "broken"},
		{func(_ *League, r *Result) { r.Studies = append(r.Studies, Study{Inputs: sim.Sign, Study: failed}) }, verify.Fail,
			"sign inputs, SGD does not concentrate on the ODE: for cost, why"},
		{func(l *League, r *Result) {
			l.Results = []Result{{Final: r.Final, Studies: []Study{{Study: failed}}}, *r}
		}, verify.Fail, "It ranks 3 of 6"},
	} {
		l := sound()
		c.change(&l, &l.Results[0])
		if said := fmt.Sprint(l.Rows(l.Results[0]), l.Answer(0)); l.Verdict() != c.want || !strings.Contains(said, c.says) {
			t.Errorf("got %s and %s, want %s and %q", l.Verdict(), said, c.want, c.says)
		}
	}
}

func TestPercent(t *testing.T) {
	for fraction, want := range map[float64]string{0.001234: "0.123%", 0.1234: "12.3%", 10.47: "1047%", 9999: "999900%", 15000: "1.5e+06%"} {
		if got := percent(fraction); got != want {
			t.Errorf("%g: got %s, want %s", fraction, got, want)
		}
	}
}
