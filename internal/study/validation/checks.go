package validation

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/theory/control"
	"github.com/margincheck/margincheck/verify"
)

// Check is one verdict, with a sentence that says what was found.
type Check struct {
	ID, Statement string
	Verdict       verify.Verdict
}

// Info stands in for the verdict of a row that describes a policy, and compares nothing.
const Info verify.Verdict = "info"

// Doubtful reports whether the check failed or is unresolved.
func (c Check) Doubtful() bool { return c.Verdict != verify.Pass && c.Verdict != Info }

// Findings returns the checks that are worth reading: all but the form/ checks that passed.
func (r *Result) Findings() []Check {
	return slices.DeleteFunc(slices.Clone(r.Checks), func(c Check) bool {
		return strings.HasPrefix(c.ID, "form/") && !c.Doubtful()
	})
}

// conclude ranks the policies, and gives each its checks and its verdict.
func (l *League) conclude() {
	l.rank()
	l.Verdict = verify.Pass
	for _, r := range l.Policies {
		r.Checks, r.Verdict = l.checks(r), verify.Pass
		for _, check := range r.Checks {
			if check.Doubtful() {
				r.Verdict = r.Verdict.And(check.Verdict)
			}
		}
		l.Verdict = l.Verdict.And(r.Verdict)
	}
}

func (l League) checks(r *Result) (checks []Check) {
	for _, promise := range r.promises {
		check := Check{"form/" + promise.ID, promise.Statement + ".", verify.Pass}
		if promise.Err != nil {
			check.Statement, check.Verdict = fmt.Sprintf("%s. No: %v.", promise.Statement, promise.Err), verify.Fail
		}
		checks = append(checks, check)
	}
	for _, s := range r.Studies {
		check := Check{"convergence", s.finding(), s.Verdict}
		if s.Inputs != sim.Gaussian {
			check.ID = "inputs/" + string(s.Inputs)
			check.Statement = fmt.Sprintf("With %s inputs, %s", s.Inputs, check.Statement)
		}
		checks = append(checks, check)
	}
	if l.Task.Objective == control.Error {
		statement, verdict := l.budgetFinding(r)
		checks = append(checks, Check{"budget", statement, verdict})
	}
	if l.Task.Problem.Network != nil {
		return checks
	}
	statement, verdict := l.optimumFinding(r)
	checks = append(checks, Check{"optimum", statement, verdict})
	if !r.Extrapolated() {
		statement := fmt.Sprintf("At large times the growth of its %s is %s.", l.Growing(), r.Late.RegretGrowth)
		checks = append(checks, Check{"growth", statement, Info})
	}
	return checks
}

func (s Study) finding() string {
	limit := "the ODE"
	if s.Extrapolated() {
		limit = "a limit"
	}
	if s.Verdict == verify.Pass {
		return fmt.Sprintf("SGD concentrates on %s as d grows.", limit)
	}
	worst := s.Orders[slices.IndexFunc(s.Orders, func(o verify.Order) bool { return o.Verdict == s.Verdict })]
	if s.Verdict == verify.Fail {
		return fmt.Sprintf("SGD does not concentrate on %s: for %s, %s.", limit, worst.Name, worst.Note)
	}
	return fmt.Sprintf("SGD may concentrate on %s, but the study cannot tell: for %s, %s.",
		limit, worst.Name, worst.Note)
}

func (l League) budgetFinding(r *Result) (string, verify.Verdict) {
	switch rate, budget := r.QueryRate(), l.Task.Budget; {
	case math.IsNaN(rate):
		return "Its query rate shows no limit to compare with the budget.", verify.Unresolved
	case l.overspends(r):
		return fmt.Sprintf("It overspends: its query rate is %.6g, and the budget is %.6g.", rate, budget), verify.Fail
	case r.setsBudget:
		return fmt.Sprintf("Its own query rate of %.4g is taken as the budget.", rate), Info
	case overspend(l.Task, r.Final.Queries) > 0:
		return fmt.Sprintf("Its query rate of %.4g is within its error of the budget, %.4g.", rate, budget), verify.Pass
	default:
		return fmt.Sprintf("Its query rate of %.4g is within the budget of %.4g.", rate, budget), verify.Pass
	}
}

// optimumFinding checks that a policy does not beat the lower bound. Its gap to the optimum gets no verdict.
func (l League) optimumFinding(r *Result) (string, verify.Verdict) {
	least := l.Lower
	if l.Global && !(least > 0) {
		least = l.Best.Value
	}
	comparison := fmt.Sprintf("%.5g, a lower bound on the %s of every policy", least, l.Task.Objective)
	switch {
	case !(least > 0):
		return "No lower bound is known here to compare it with.", Info
	case r.Learner != l.Learner:
		return "The optimum was found for another learner, so it is no bound on this one.", Info
	case r.Rank == 0:
		return "It has no rank, so it is not compared with the optimum.", Info
	case r.Value+l.Task.Value(r.tolerance) < least-l.accuracy(least):
		return fmt.Sprintf("It beats %s, so one of the two is wrong.", comparison), verify.Fail
	}
	return fmt.Sprintf("It does not beat %s.", comparison), verify.Pass
}
