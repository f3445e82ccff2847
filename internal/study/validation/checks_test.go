package validation

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/margincheck/margincheck/internal/policy/baseline"
	"github.com/margincheck/margincheck/internal/policy/wellformed"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/theory/control"
	"github.com/margincheck/margincheck/verify"
)

// The failures that these tests plant cannot be had from a correct program, so their leagues are made up.

func rival(family control.Family, cost float64) control.Result {
	final := model.Point{T: 2, Cost: cost, Queries: cost}
	return control.Result{Family: family, Value: cost, Final: final, Lower: math.NaN()}
}

func optimum(stop control.Stop, lower float64) control.Result {
	r := rival(control.Optimum, 1)
	r.Stop, r.Lower = stop, lower
	return r
}

func policyAt(cost float64) Result {
	return Result{
		Value: cost, Final: model.Point{T: 2, Cost: cost, Queries: 1},
		Studies: []Study{{sim.Gaussian, verify.Study{Verdict: verify.Pass}}},
	}
}

// extrapolatedAt has a cost that a verdict allows to be off by 0.05.
func extrapolatedAt(cost float64) Result {
	r := policyAt(cost)
	r.Problem.Adaptive, r.Low, r.High, r.tolerance.Cost = baseline.Halving{}, cost-0.02, cost+0.02, 0.05
	return r
}

func TestVerdictsAndAnswers(t *testing.T) {
	broken, failing := policyAt(1.2), policyAt(1.2)
	broken.promises = []wellformed.Finding{{Err: errors.New("broken")}}
	failing.Studies = append(failing.Studies, Study{sim.Sign, verify.Study{
		Verdict: verify.Fail,
		Orders:  []verify.Order{{Verdict: verify.Pass}, {Name: "cost", Verdict: verify.Fail, Note: "why"}},
	}})
	solved := optimum(control.Solved, math.NaN())
	for _, c := range []struct {
		best   control.Result
		policy Result
		want   verify.Verdict
		says   string
	}{
		{solved, policyAt(1.2), verify.Pass, "20% above the global optimum, 1. It ranks 3 of 4"},
		{solved, policyAt(12), verify.Pass, "1100% above"},
		{solved, policyAt(1 - 1e-7), verify.Pass, "equals the global optimum, 1."},
		{solved, policyAt(0.999), verify.Fail, "It beats 1, a lower bound"},
		{optimum(control.BestFound, 0.8), policyAt(0.9), verify.Pass, "10% below the best rival found, 1. It ranks 1"},
		{optimum(control.BestFound, 0.8), policyAt(0.7), verify.Fail, "It beats 0.8"},
		{optimum(control.BestFound, 0), policyAt(0.5), verify.Pass, "compare it with. info"},
		{optimum(control.Certified, 0.999), policyAt(0.9995), verify.Pass, "It does not beat 0.999"},
		{optimum(control.Certified, 0.999), policyAt(0.998), verify.Fail, "It beats 0.999"},
		{rival(control.ConstantInner, 1.5), policyAt(0.99), verify.Pass, "10% below the best rival found, 1.1."},
		{solved, extrapolatedAt(0.96), verify.Pass, "95% interval 0.94 to 0.98) is 4% below the global optimum"},
		{solved, extrapolatedAt(1.11), verify.Pass, "It ties for ranks 2 to 3 of 4"},
		{solved, extrapolatedAt(0.94), verify.Fail, "one of the two is wrong"},
		{solved, broken, verify.Fail, "broken"},
		{solved, failing, verify.Fail, "With sign inputs, SGD does not concentrate on the ODE: for cost, why"},
	} {
		l := League{Task: costTask, Policies: []*Result{&c.policy}}
		for _, found := range []control.Result{rival(control.Random, 1.3), rival(control.Myopic, 1.1), c.best} {
			l.addRival(found)
		}
		l.conclude()
		said := fmt.Sprint(c.policy.Checks, l.Answer(&c.policy))
		if l.Verdict != c.want || !strings.Contains(said, c.says) {
			t.Errorf("got %s and %s, want %s and %q", l.Verdict, said, c.want, c.says)
		}
	}
}

func TestARefutedBoundIsReportedAndJudgesNoPolicy(t *testing.T) {
	for certificate, warnings := range map[float64]int{0.9: 0, 1.05: 1} {
		best, policy := optimum(control.BestFound, 0.2), policyAt(1.02)
		best.Certificate = certificate
		l := League{Task: costTask, Policies: []*Result{&policy}}
		l.addRival(best)
		l.conclude()
		if len(l.Warnings) != warnings || l.Verdict != verify.Pass ||
			warnings > 0 && !strings.Contains(l.Warnings[0], "lower bound of 1.05 is wrong, since a policy costs 1;") {
			t.Errorf("a bound of %g: got %s and the warnings %q", certificate, l.Verdict, l.Warnings)
		}
	}
}
