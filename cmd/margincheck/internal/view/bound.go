package view

import (
	"fmt"
	"math"
	"slices"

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
	r.Rows.Columns = []string{"name", "n", "epsilon", "tail"}
	r.View = []report.Table{{Columns: slices.Concat(r.Rows.Columns, []string{"given"})}}
	for _, b := range rows {
		row := []report.Value{report.Text(string(b.Method)), report.Int(b.N), report.Number(b.Epsilon), report.Number(b.Tail)}
		if b.Err != nil {
			row[slices.Index(r.Rows.Columns, solved)] = report.Value{}
			r.Warnings = append(r.Warnings, fmt.Sprintf("%s: %v", b.Method, b.Err))
		} else {
			r.Notes = append(r.Notes, b.caveats(solved)...)
		}
		r.Rows.Add(row...)
		r.View[0].Add(append(slices.Clip(row), report.Text(b.given()))...)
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

// caveats says what a solved row could be mistaken for.
func (b BoundRow) caveats(solved string) []string {
	switch {
	case b.Method == bounds.Hoeffding && (b.Tail >= 1 || b.Epsilon >= 1):
		return []string{"Hoeffding's bound says nothing here: no risk or probability exceeds 1."}
	case b.Method == bounds.Binomial && solved == "epsilon" && b.Epsilon > 0:
		return []string{"The binomial tail falls in steps, and its epsilon lies just past one."}
	}
	return nil
}

// Coverage tabulates the rows of a study.
func Coverage(p Problem, o coverage.Options, rows []coverage.Row) *Result {
	full := report.Table{Columns: []string{"d", "n", "name", "risk", "needed", "epsilon", "coverage", "looseness"}}
	view := report.Table{Title: "Coverage (and looseness) of each bound:", Columns: []string{"d", "n", "risk", "needed"}}
	for _, method := range coverage.Methods() {
		view.Columns = append(view.Columns, string(method))
	}
	se := math.Sqrt(o.Tail * (1 - o.Tail) / float64(o.Sim.Runs))
	for _, row := range rows {
		d, n, risk, needed := report.Int(row.D), report.Int(row.N), report.Digits(row.Risk, 3), report.Digits(row.Needed, 2)
		shown := []report.Value{d, n, risk, needed}
		for i, method := range coverage.Methods() {
			r := row.Bounds[i]
			covered, looseness := report.Noisy(r.Coverage, se), report.Number(r.Looseness)
			if r.Looseness >= 0 {
				looseness = looseness.Shown(fmt.Sprintf("%.1f", r.Looseness))
			}
			full.Add(d, n, report.Text(string(method)), risk, needed, report.Number(r.Epsilon), covered, looseness)
			shown = append(shown, covered.Shown(fmt.Sprintf("%s (%s)", covered, looseness)))
		}
		view.Add(shown...)
	}
	heading := fmt.Sprintf("%d students at t = %g, each on a fresh test set: %s", o.Sim.Runs, o.Sim.Times[0], p)
	return &Result{Report: report.Report{Heading: heading, Rows: full, View: []report.Table{view}, Notes: []string{fmt.Sprintf(
		"Coverage is the fraction of students whose risk is at most ε above the observed one. The bounds promise %.12g, which these runs measure to ± %.1g. "+
			"Looseness is the mean ε over the one needed, in hindsight, to keep that promise.", 1-o.Tail, se)}}}
}
