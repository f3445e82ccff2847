package view

import (
	"fmt"
	"math"
	"strings"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/chart"
	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
	"github.com/margincheck/margincheck/internal/boundary"
	"github.com/margincheck/margincheck/internal/boundary/file"
)

// boundaryTable shows what each rule selects. Without labels, only the number of rows is known.
func boundaryTable(title string, m boundary.Model, e boundary.Evaluation, labelled bool) report.Table {
	t := report.Table{Title: title}
	for _, rule := range m.Rules {
		var positives, rows, recall, precision report.Value
		if selected, scored := e.Selected[rule.Method]; scored {
			rows = report.Int(selected.Count)
			if labelled {
				positives = report.Int(selected.TP)
				recall, precision = toDecimals(selected.Recall(e.All), 4), toDecimals(selected.Precision(), 4)
			}
		}
		row := t.Row()
		row.Add("method", report.Text(string(rule.Method)))
		row.AddAs("tp", "true positives", positives)
		row.AddAs("count", "selected", rows)
		row.Add("recall", recall)
		row.Add("precision", precision)
	}
	return t
}

func describeBoundary(m boundary.Model) string {
	b := m.Binning
	return fmt.Sprintf("precision ≥ %v, on %d × %d %s cells", m.Bound, b.Levels, b.Bins, b.Scheme)
}

func describeRows(all boundary.Tally) string {
	return fmt.Sprintf("%s (%d positive)", Plural(all.Count, "row"), all.TP)
}

// BoundaryFit shows the fit of a study. Its figure also draws a sweep over the number of bins.
func BoundaryFit(study boundary.Study, a boundary.Assessment, sweep []boundary.Assessment) *Result {
	all, held := a.InSample.All, a.HeldOut.All
	r := &Result{Warnings: fitWarnings(a)}
	r.Heading = "The most recall at " + describeBoundary(a.Model)
	r.Set("data", map[string]int{
		"rows": all.Count, "positives": all.TP, "heldout_rows": held.Count, "heldout_positives": held.TP,
	})
	title := fmt.Sprintf("Held out: %s, after a second fit on the other %d", describeRows(held), all.Count-held.Count)
	if len(study.Test) > 0 {
		title = "Held out: the second file's " + describeRows(held)
	}
	heldOut := boundaryTable(title, a.Model, a.HeldOut, true)
	r.Rows = boundaryTable("", a.Model, a.InSample, true)
	for i, column := range heldOut.Columns[1:] {
		addColumn(&r.Rows, "heldout_"+column, func(row int) report.Value { return heldOut.Rows[row][i+1] })
	}
	r.View = []report.Table{boundaryTable("In sample: "+describeRows(all), a.Model, a.InSample, true)}
	if held.Count > 0 {
		r.View = append(r.View, heldOut)
	}
	r.View = append(r.View, thresholds(a.Model)...)
	r.Figure = func() (chart.Figure, error) { return boundaryFigure(r.Heading, a.Model, study.Rows, true, sweep), nil }
	return r
}

// BoundaryApplied shows what a saved boundary selects from new rows.
func BoundaryApplied(m boundary.Model, scores file.Scores, e boundary.Evaluation) *Result {
	r := &Result{Report: report.Report{Heading: "A boundary fitted for " + describeBoundary(m)}}
	title, positives := Plural(e.All.Count, "row")+", with no labels", report.Value{}
	if scores.Labelled {
		title, positives = describeRows(e.All), report.Int(e.All.TP)
		r.Warnings = unseenWarnings("new", m, e)
	}
	r.Rows = boundaryTable(title, m, e, scores.Labelled)
	r.View = append([]report.Table{r.Rows}, thresholds(m)...)
	r.Set("data", map[string]any{"rows": e.All.Count, "positives": positives})
	r.Figure = func() (chart.Figure, error) {
		return boundaryFigure(r.Heading, m, scores.Rows, scores.Labelled, nil), nil
	}
	return r
}

// thresholds returns the boundary as a table, unless it is too long to read.
func thresholds(m boundary.Model) []report.Table {
	const mostLevels = 12
	b := m.Binning
	if b.Levels > mostLevels {
		return nil
	}
	t := report.Table{Title: "The least score selected, by level of uncertainty"}
	for level := range b.Levels {
		from := boundaryEdge(b.UncertaintyEdges(0).Lower(level), "-∞", "∞")
		if b.Scheme == boundary.ScoreUnc && level > 0 {
			from = report.Value{}.Shown("by bin")
		}
		row := t.Row()
		row.Add("level", report.Int(level+1))
		row.Add("starts at", from)
		for _, rule := range m.Rules {
			row.Add(string(rule.Method), boundaryEdge(b.LeastScore(rule, level), "any", "none"))
		}
	}
	return []report.Table{t}
}

func boundaryEdge(x float64, low, high string) report.Value {
	switch {
	case math.IsInf(x, -1):
		return report.Value{}.Shown(low)
	case math.IsInf(x, 1):
		return report.Value{}.Shown(high)
	}
	return report.Digits(x, -1) // every digit, since a rounded threshold selects other rows
}

// fitWarnings returns what a user should know before trusting a fit.
func fitWarnings(a boundary.Assessment) (warnings []string) {
	warn := func(format string, args ...any) { warnings = append(warnings, fmt.Sprintf(format, args...)) }
	if cells := a.Binning.Levels * a.Binning.Bins; cells > a.InSample.All.Count {
		warn("there are more cells (%d) than rows (%d); use fewer --levels or --bins", cells, a.InSample.All.Count)
	}
	if a.NoMono != nil {
		warn("mono is left out: %s", WhyNoMono(a.Fitted))
	}
	var empty []string
	for _, rule := range a.Rules {
		if a.InSample.Selected[rule.Method].Count == 0 {
			empty = append(empty, string(rule.Method))
		}
		if _, ok := a.HeldOut.Selected[rule.Method]; !ok && a.HeldOut.All.Count > 0 {
			warn("%s has no held-out result: the cells of the second fit are unequal", rule.Method)
		}
	}
	if empty != nil {
		warn("at precision %v nothing is selected by %s", a.Bound, strings.Join(empty, ", "))
	}
	return append(warnings, unseenWarnings("held-out", a.Model, a.HeldOut)...)
}

// WhyNoMono explains why the monotone method was left out.
func WhyNoMono(f boundary.Fitted) string {
	if f.Grid.Equal() {
		return Explain(f.NoMono)
	}
	return fmt.Sprintf("%s (cells are equal under a quantile binning with no ties, on a multiple of %d rows)",
		Explain(f.NoMono), f.Binning.Levels*f.Binning.Bins)
}

// unseenWarnings names the methods that break the bound on rows that they were not fitted to.
func unseenWarnings(rows string, m boundary.Model, e boundary.Evaluation) (warnings []string) {
	if e.All.Count > 0 && e.All.TP == 0 {
		warnings = append(warnings, fmt.Sprintf("none of the %s rows is positive, so they have no recall", rows))
	}
	var broken []string
	for _, rule := range m.Rules {
		if t := e.Selected[rule.Method]; !m.Bound.Allows(t) {
			broken = append(broken, fmt.Sprintf("%s (%d of %d)", rule.Method, t.TP, t.Count))
		}
	}
	if broken != nil {
		warnings = append(warnings, fmt.Sprintf("the bound fails on the %s rows: precision is below %v for %s",
			rows, m.Bound, strings.Join(broken, ", ")))
	}
	return warnings
}
