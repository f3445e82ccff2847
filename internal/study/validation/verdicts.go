package validation

import (
	"fmt"
	"math"
	"slices"

	"github.com/margincheck/margincheck/internal/study/extrapolation"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/theory/control"
	"github.com/margincheck/margincheck/verify"
)

// Row is one verdict, with a sentence that says what was found.
type Row struct {
	ID, Statement string
	Verdict       verify.Verdict
}

// Info stands in for the verdict of a row that had nothing to test.
const Info verify.Verdict = "info"

// GrowthID is the row that describes the growth at large times.
const GrowthID = "growth"

// Rows returns a policy's verdicts, in the order in which to read them.
func (l League) Rows(r Result) (rows []Row) {
	for _, f := range r.Promises {
		row := Row{"form/" + f.ID, f.Statement + ".", verify.Pass}
		if f.Err != nil {
			row.Statement, row.Verdict = fmt.Sprintf("%s No: %v.", row.Statement, f.Err), verify.Fail
		}
		rows = append(rows, row)
	}
	for _, s := range r.Studies {
		rows = append(rows, s.row())
	}
	rows = append(rows, l.growthRow(r))
	if l.Task.Objective == control.Error {
		rows = append(rows, l.budgetRow(r))
	}
	return append(rows, l.optimumRow(r))
}

// VerdictOf returns the worst verdict of a policy's checks.
func (l League) VerdictOf(r Result) verify.Verdict {
	verdict := verify.Pass
	for _, row := range l.Rows(r) {
		if row.Verdict != Info {
			verdict = verdict.And(row.Verdict)
		}
	}
	return verdict
}

// Verdict returns the worst verdict of all the policies.
func (l League) Verdict() verify.Verdict {
	verdict := verify.Pass
	for _, r := range l.Results {
		verdict = verdict.And(l.VerdictOf(r))
	}
	return verdict
}

func (s Study) row() Row {
	row := Row{"convergence", "SGD", s.Verdict}
	if s.Inputs != sim.Gaussian {
		row.ID, row.Statement = "inputs/"+string(s.Inputs), fmt.Sprintf("With %s inputs, SGD", s.Inputs)
	}
	switch {
	case s.Extrapolation != nil:
		row.Statement += extrapolationFinding(*s.Extrapolation)
		return row
	case s.Verdict == verify.Pass:
		row.Statement += " concentrates on the ODE as d grows."
		return row
	case s.Verdict == verify.Fail:
		row.Statement += " does not concentrate on the ODE"
	default:
		row.Statement += " may concentrate on the ODE, but the study cannot tell"
	}
	worst := s.Orders[slices.IndexFunc(s.Orders, func(o verify.Order) bool { return o.Verdict == s.Verdict })]
	row.Statement += fmt.Sprintf(": for %s, %s.", worst.Quantity, worst.Note)
	return row
}

func extrapolationFinding(s extrapolation.Study) string {
	worst := slices.IndexFunc(s.Limits, func(l extrapolation.Limit) bool { return l.Verdict == s.Verdict })
	finding := " has a limit only roughly known"
	switch missing := slices.IndexFunc(s.Limits, func(l extrapolation.Limit) bool { return math.IsNaN(l.Value) }); {
	case s.Verdict == verify.Pass:
		return " concentrates as d grows. The policy has memory and no ODE, so its limit is extrapolated in d."
	case s.Verdict == verify.Fail:
		finding = " has no limit"
	case missing >= 0:
		finding, worst = " shows no limit at these dimensions", missing
	}
	return fmt.Sprintf("%s: for %s, %s.", finding, s.Limits[worst].Quantity, s.Limits[worst].Note)
}

func (l League) growthRow(r Result) Row {
	what, growth := "cost", r.Late.CostGrowth
	if l.Noisy() {
		what, growth = fmt.Sprintf("regret over the Bayes rate of %.5g", l.BayesRate()), r.Late.RegretGrowth
	}
	if growth.Kind == verify.GrowthUnresolved {
		return Row{GrowthID, fmt.Sprintf("The growth of the %s is %s.", what, growth), Info}
	}
	return Row{GrowthID, fmt.Sprintf("At large times the %s is %s.", what, growth), Info}
}

func (l League) budgetRow(r Result) Row {
	switch rate := r.Final.Queries / l.Task.Horizon; {
	case math.IsNaN(rate):
		return Row{"budget", "Its query rate shows no limit to compare with the budget.", verify.Unresolved}
	case l.Overspends(r):
		return Row{"budget", fmt.Sprintf("It overspends: its query rate is %.6g, and the budget is %.6g.", rate, l.Task.Budget), verify.Fail}
	case r.setsBudget:
		return Row{"budget", fmt.Sprintf("Its own query rate of %.4g is taken as the budget.", rate), Info}
	case r.HasMemory():
		return Row{"budget", fmt.Sprintf("Its extrapolated query rate of %.3g does not pass the budget of %.4g by more than its error.", rate, l.Task.Budget), verify.Pass}
	default:
		return Row{"budget", fmt.Sprintf("Its query rate of %.4g is within the budget of %.4g.", rate, l.Task.Budget), verify.Pass}
	}
}

// optimumRow tests the one thing that the optimum can refute. How far off a policy is, is no verdict.
func (l League) optimumRow(r Result) Row {
	bounded, lower := l.Ranking.certificate() && l.Ranking.Best.Lower > 0, l.Ranking.Best.Lower
	switch gap := l.Gap(r); {
	case !l.Ranking.Global() && !bounded:
		return Row{"optimum", "The global optimum is not known here, so nothing tests its value from below.", Info}
	case !l.ranked(r):
		return Row{"optimum", "It is not ranked, so it is not compared with the optimum.", verify.Unresolved}
	case bounded && 2*l.Value(r)-r.least(l.objective()) >= lower-l.rounding(lower):
		return Row{"optimum", fmt.Sprintf("Its cost respects the lower bound of %.5g on every policy's (a numerical certificate).", lower), verify.Pass}
	case bounded:
		return Row{"optimum", fmt.Sprintf("Its cost is below the lower bound of %.5g, so one of the two is wrong.", lower), verify.Fail}
	case gap >= 0 || r.HasMemory() && 2*l.Value(r)-r.least(l.objective()) >= l.Ranking.Best.Value:
		return Row{"optimum", fmt.Sprintf("Its %s is no lower than any policy's can be.", l.Task.Objective), verify.Pass}
	default:
		return Row{"optimum", fmt.Sprintf("Its %s is %s below the global optimum, so one of the two is wrong.", l.Task.Objective, percent(-gap)), verify.Fail}
	}
}

// Answer says, of the result with this index, what its objective is and how it ranks.
func (l League) Answer(index int) string {
	r := l.Results[index]
	value := fmt.Sprintf("Its %s of %.5g", l.Task.Objective, l.Value(r))
	if low, high := l.Interval(r); r.HasMemory() {
		value = fmt.Sprintf("Its %s of %.3g (extrapolated in d; 95%% interval %.3g to %.3g)", l.Task.Objective, l.Value(r), low, high)
	}
	best := fmt.Sprintf("%s, %.5g", l.Ranking.BestName(), l.Ranking.Best.Value)
	switch gap := l.Gap(r); {
	case l.Overspends(r):
		return "It is not ranked, since it overspends."
	case !l.ranked(r):
		return "It is not ranked, since its runs show no limit."
	case math.IsNaN(l.Ranking.Best.Value):
		value += " has no tuned family to compare with"
	case gap == 0:
		value += " equals " + best
	case math.IsInf(gap, 1):
		value += " is above " + best
	case gap > 0:
		value += fmt.Sprintf(" is %s above %s", percent(gap), best)
	default:
		value += fmt.Sprintf(" is %s below %s", percent(-gap), best)
	}
	rank, of := l.Rank(index)
	return fmt.Sprintf("%s. It ranks %d of %d.", value, rank, of)
}

// percent shows a positive fraction as a percentage with three digits, or as many as its whole part has.
func percent(fraction float64) string {
	if fraction >= 1 && fraction < 1e4 {
		return fmt.Sprintf("%.0f%%", 100*fraction)
	}
	return fmt.Sprintf("%.3g%%", 100*fraction)
}
