package view

import (
	"fmt"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
	"github.com/margincheck/margincheck/internal/study/coverage"
	"github.com/margincheck/margincheck/theory/bounds"
)

// BoundRow is one method's n, ε and tail, of which one was solved for.
type BoundRow struct {
	bounds.Bound
	N             int
	Epsilon, Tail float64
	Err           error // why the number solved for is out of range, if it is
}

// Bounds shows the rows. The column that was solved for is left empty, with a warning, where it has no value.
func Bounds(rows []BoundRow, solved string) *Result {
	r := &Result{Report: report.Report{Heading: boundHeading(rows[0].Bound)}}
	for _, b := range rows {
		row := r.Rows.Row()
		row.Add("name", report.Text(string(b.Method)))
		row.Add("n", report.Int(b.N))
		row.Add("epsilon", report.Number(b.Epsilon))
		row.Add("tail", report.Number(b.Tail))
		row.Show("given", report.Text(b.given()))
		switch {
		case b.Err != nil:
			row.Add(solved, report.Value{})
			r.Warnings = append(r.Warnings, fmt.Sprintf("%s: %v", b.Method, b.Err))
		case b.Method == bounds.Hoeffding && (b.Tail >= 1 || b.Epsilon >= 1):
			r.Notes = append(r.Notes, "Hoeffding's bound says nothing here: no risk or probability exceeds 1.")
		case b.Method == bounds.Binomial && solved == "epsilon" && b.Epsilon > 0:
			r.Notes = append(r.Notes, "The binomial tail falls in steps, and its epsilon lies just past one of them.")
		}
	}
	r.Notes = append(r.Notes, "Hoeffding's row holds at any risk. The others hold at the one shown, which --risk sets.")
	return r
}

func boundHeading(b bounds.Bound) string {
	gap, class := "true − observed risk", "one fixed classifier"
	if b.TwoSided {
		gap = "|" + gap + "|"
	}
	if b.ClassSize > 1 {
		class = fmt.Sprintf("%s classifiers at once", report.Digits(b.ClassSize, -1))
	}
	return fmt.Sprintf("P(%s ≥ epsilon) ≤ tail on n samples, for %s", gap, class)
}

func (b BoundRow) given() string {
	switch b.Method {
	case bounds.KL, bounds.Binomial:
		return "true risk " + report.Number(b.Risk).String()
	case bounds.KLInverse, bounds.ClopperPearson:
		return "observed risk " + report.Number(b.Risk).String()
	}
	return "any risk"
}

// Coverage tabulates the rows of a study. People see one line for each d and n, with a column for each bound.
func Coverage(p Problem, o coverage.Options, rows []coverage.Row) *Result {
	r := &Result{}
	r.Heading = fmt.Sprintf("%d students at t = %g, each on a fresh test set: %s", o.Sim.Runs, o.Sim.Times[0], p)
	r.Rows.Columns = []string{"d", "n", "name", "risk", "needed", "epsilon", "coverage", "looseness"}
	wide := report.Table{Title: "Coverage (and looseness) of each bound:"}
	for _, c := range rows {
		d, n, risk, needed := report.Int(c.D), report.Int(c.N), report.Digits(c.Risk, 3), report.Digits(c.Needed, 2)
		row := wide.Row()
		row.Add("d", d)
		row.Add("n", n)
		row.Add("risk", risk)
		row.Add("needed ε", needed)
		for i, method := range coverage.Methods() {
			b := c.Bounds[i]
			covered, looseness := report.Noisy(b.Coverage, o.SE()), toDecimals(b.Looseness, 1)
			r.Rows.Add(d, n, report.Text(string(method)), risk, needed, report.Number(b.Epsilon), covered, looseness)
			row.Add(string(method), covered.Shown(fmt.Sprintf("%s (%s)", covered, looseness)))
		}
	}
	r.View = []report.Table{wide}
	r.Notes = []string{fmt.Sprintf("Coverage is the share of students whose risk is at most ε above the observed one. "+
		"The bounds promise %.12g, which these runs measure to ± %.1g. "+
		"Looseness is the mean ε divided by the one needed, in hindsight, to keep that promise.", 1-o.Tail, o.SE())}
	return r
}
