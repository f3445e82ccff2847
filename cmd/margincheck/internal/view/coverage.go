package view

import (
	"fmt"
	"math"

	"github.com/margincheck/margincheck/internal/study/coverage"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
)

// CoverageReport tabulates the rows of a study.
func CoverageReport(o coverage.Options, rows []coverage.Row) report.Report {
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
	return report.Report{Rows: full, View: []report.Table{view}, Notes: []string{fmt.Sprintf(
		"Coverage is the fraction of students whose risk is at most ε above the observed one. The bounds promise %.12g, which these runs measure to ± %.1g. "+
			"Looseness is the mean ε over the one needed, in hindsight, to keep that promise.", 1-o.Tail, se)}}
}
