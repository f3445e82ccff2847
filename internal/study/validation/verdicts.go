package validation

import (
	"fmt"
	"math"
	"slices"

	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/theory/control"
	"github.com/margincheck/margincheck/verify"
)

// Row is one verdict, with a sentence that says what was found.
type Row struct {
	ID, Statement string
	Verdict       verify.Verdict
}

const growthID = "growth"

// Rows returns the verdicts, in the order in which to read them.
func (r Result) Rows() (rows []Row) {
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
	rows = append(rows, r.growthRow())
	if r.Task.Objective == control.Error {
		rows = append(rows, r.budgetRow())
	}
	return append(rows, r.optimumRow())
}

// Verdict returns the worst verdict of the rows. The growth is only information.
func (r Result) Verdict() verify.Verdict {
	verdict := verify.Pass
	for _, row := range r.Rows() {
		if row.ID != growthID {
			verdict = verdict.And(row.Verdict)
		}
	}
	return verdict
}

func (s Study) row() Row {
	row := Row{"convergence", "SGD", s.Verdict}
	if s.Inputs != sim.Gaussian {
		row.ID, row.Statement = "inputs/"+string(s.Inputs), fmt.Sprintf("With %s inputs, SGD", s.Inputs)
	}
	if s.Verdict == verify.Pass {
		row.Statement += " concentrates on the ODE as d grows."
		return row
	}
	if s.Verdict == verify.Fail {
		row.Statement += " does not concentrate on the ODE"
	} else {
		row.Statement += " may concentrate on the ODE, but the study cannot tell"
	}
	worst := s.Orders[slices.IndexFunc(s.Orders, func(o verify.Order) bool { return o.Verdict == s.Verdict })]
	row.Statement += fmt.Sprintf(": for %s, %s.", worst.Quantity, worst.Note)
	return row
}

func (r Result) growthRow() Row {
	row := Row{growthID, fmt.Sprintf("At large times the cost is %s.", r.Growth), verify.Pass}
	if r.Growth.Kind == verify.GrowthUnresolved {
		row.Statement, row.Verdict = fmt.Sprintf("The growth of the cost is %s.", r.Growth), verify.Unresolved
	}
	return row
}

func (r Result) budgetRow() Row {
	rate := r.Final().Queries / r.Task.Horizon
	if r.Overspends() {
		return Row{"budget", fmt.Sprintf("It overspends: its query rate is %.6g, and the budget is %.6g.", rate, r.Task.Budget), verify.Fail}
	}
	return Row{"budget", fmt.Sprintf("Its query rate of %.4g is within the budget of %.4g.", rate, r.Task.Budget), verify.Pass}
}

// BestName says what the policy's gap is measured from.
func (r Ranking) BestName() string {
	if r.Global() {
		return "the global optimum"
	}
	return "the best schedule found"
}

func (r Result) optimumRow() Row {
	row := Row{"optimum", fmt.Sprintf("Its %s of %.5g ", r.Task.Objective, r.Value()), verify.Pass}
	best := fmt.Sprintf("%s, %.5g", r.Ranking.BestName(), r.Ranking.Best.Value)
	switch gap := r.Gap(); {
	case math.IsNaN(r.Ranking.Best.Value):
		row.Statement, row.Verdict = row.Statement+"has nothing to compare with: no family could be tuned.", verify.Unresolved
		return row
	case r.Overspends():
		row.Statement += fmt.Sprintf("is not ranked, since it overspends. Within the budget, %s is %.5g.", r.Ranking.BestName(), r.Ranking.Best.Value)
		row.Verdict = verify.Unresolved
		return row
	case gap == 0:
		row.Statement += "equals " + best
	case math.IsInf(gap, 1):
		row.Statement += "is above " + best
	case gap > 0:
		row.Statement += fmt.Sprintf("is %s above %s", percent(gap), best)
	default:
		row.Statement += fmt.Sprintf("is %s below %s", percent(-gap), best)
		if r.Ranking.Global() {
			row.Statement, row.Verdict = row.Statement+", so one of the two is wrong", verify.Fail
		}
	}
	row.Statement += fmt.Sprintf(". It ranks %d of %d with the tuned families.", r.Ahead()+1, len(r.Ranking.Families)+1)
	return row
}

// percent shows a fraction as a percentage with three digits, or as many as its whole part has.
func percent(fraction float64) string {
	if math.Abs(fraction) >= 1 && math.Abs(fraction) < 1e4 {
		return fmt.Sprintf("%.0f%%", 100*fraction)
	}
	return fmt.Sprintf("%.3g%%", 100*fraction)
}
