package view

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/chart"
	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
	"github.com/margincheck/margincheck/internal/boundary"
	"github.com/margincheck/margincheck/internal/boundary/file"
)

var boundaryColumns = []string{"method", "tp", "count", "recall", "precision"}

// boundaryCells returns a row without its method. All of it is null for a method that was not scored.
func boundaryCells(e boundary.Evaluation, method boundary.Method) []report.Value {
	t, ok := e.Selected[method]
	if !ok {
		return make([]report.Value, len(boundaryColumns)-1)
	}
	return []report.Value{report.Int(t.TP), report.Int(t.Count), fixed(t.Recall(e.All), 4), fixed(t.Precision(), 4)}
}

func boundaryTable(title string, m boundary.Model, e boundary.Evaluation) report.Table {
	t := report.Table{Title: title, Columns: slices.Clone(boundaryColumns)}
	for _, rule := range m.Rules {
		t.Add(append([]report.Value{report.Text(string(rule.Method))}, boundaryCells(e, rule.Method)...)...)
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
	r := report.Report{
		Heading: "The most recall at " + describeBoundary(a.Model),
		Rows:    boundaryTable("", a.Model, a.InSample),
		View:    []report.Table{boundaryTable("In sample: "+describeRows(all), a.Model, a.InSample)},
		Extra: []report.Field{{Name: "data", Value: report.Object(
			report.Field{Name: "rows", Value: report.Int(all.Count)},
			report.Field{Name: "positives", Value: report.Int(all.TP)},
			report.Field{Name: "heldout_rows", Value: report.Int(held.Count)},
			report.Field{Name: "heldout_positives", Value: report.Int(held.TP)},
		)}},
	}
	for _, column := range boundaryColumns[1:] {
		r.Rows.Columns = append(r.Rows.Columns, "heldout_"+column)
	}
	for i, rule := range a.Rules {
		r.Rows.Rows[i] = append(r.Rows.Rows[i], boundaryCells(a.HeldOut, rule.Method)...)
	}
	if held.Count > 0 {
		title := fmt.Sprintf("Held out: %s, after a second fit on the other %d", describeRows(held), all.Count-held.Count)
		if len(study.Test) > 0 {
			title = "Held out: the second file's " + describeRows(held)
		}
		r.View = append(r.View, boundaryTable(title, a.Model, a.HeldOut))
	}
	r.View = append(r.View, thresholds(a.Model)...)
	return &Result{Report: r, Warnings: fitWarnings(a), Figure: func() (chart.Figure, error) {
		return boundaryFigure(r.Heading, a.Model, study.Rows, true, sweep), nil
	}}
}

// BoundaryApplied shows what a saved boundary selects from new rows.
func BoundaryApplied(m boundary.Model, scores file.Scores) *Result {
	e := m.Evaluate(scores.Rows)
	r := &Result{Report: report.Report{Heading: "A boundary fitted for " + describeBoundary(m)}}
	r.Rows = boundaryTable(describeRows(e.All), m, e)
	positives := report.Int(e.All.TP)
	if scores.Labelled {
		r.Warnings = unseenWarnings("new", m, e)
	} else {
		r.Rows.Title, positives = fmt.Sprintf("Rows: %d, with no labels", e.All.Count), report.Value{}
		for _, row := range r.Rows.Rows {
			row[1], row[3], row[4] = report.Value{}, report.Value{}, report.Value{}
		}
	}
	r.View = append([]report.Table{r.Rows}, thresholds(m)...)
	r.Extra = []report.Field{{Name: "data", Value: report.Object(
		report.Field{Name: "rows", Value: report.Int(e.All.Count)}, report.Field{Name: "positives", Value: positives},
	)}}
	r.Figure = func() (chart.Figure, error) {
		return boundaryFigure(r.Heading, m, scores.Rows, scores.Labelled, nil), nil
	}
	return r
}

// leastScore returns the score from which a rule selects within a level.
func leastScore(b boundary.Binning, rule boundary.Rule, level int) float64 {
	if rule.Method == boundary.ST {
		return rule.Threshold
	}
	return b.ScoreEdges(level).Lower(b.Bins - rule.Heights[level])
}

// thresholds returns the boundary as a table, unless it is too long to read.
func thresholds(m boundary.Model) []report.Table {
	const mostLevels = 12
	b := m.Binning
	if b.Levels > mostLevels {
		return nil
	}
	t := report.Table{Title: "The least score selected, by level of uncertainty", Columns: []string{"level", "from"}}
	for _, rule := range m.Rules {
		t.Columns = append(t.Columns, string(rule.Method))
	}
	for level := range b.Levels {
		row := []report.Value{report.Int(level + 1), boundaryEdge(b.UncertaintyEdges(0).Lower(level), "-∞", "∞")}
		if b.Scheme == boundary.ScoreUnc && level > 0 {
			row[1] = report.Value{}.Shown("by bin")
		}
		for _, rule := range m.Rules {
			row = append(row, boundaryEdge(leastScore(b, rule, level), "any", "none"))
		}
		t.Add(row...)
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
	if cells := a.Binning.Levels * a.Binning.Bins; cells > a.InSample.All.Count {
		warnings = append(warnings, fmt.Sprintf("there are more cells (%d) than rows (%d); use fewer --levels or --bins", cells, a.InSample.All.Count))
	}
	if a.NoMono != nil {
		warnings = append(warnings, "mono is left out: "+WhyNoMono(a.Fitted))
	}
	var empty []string
	for _, rule := range a.Rules {
		if a.InSample.Selected[rule.Method].Count == 0 {
			empty = append(empty, string(rule.Method))
		}
		if _, ok := a.HeldOut.Selected[rule.Method]; !ok && a.HeldOut.All.Count > 0 {
			warnings = append(warnings, fmt.Sprintf("%s has no held-out result: the cells of the second fit are unequal", rule.Method))
		}
	}
	if empty != nil {
		warnings = append(warnings, fmt.Sprintf("at precision %v nothing is selected by %s", a.Bound, strings.Join(empty, ", ")))
	}
	return append(warnings, unseenWarnings("held-out", a.Model, a.HeldOut)...)
}

// WhyNoMono explains why the monotone method was left out.
func WhyNoMono(f boundary.Fitted) string {
	if f.Grid.Equal() {
		return Explain(f.NoMono)
	}
	return fmt.Sprintf("%s (equal cells take a quantile binning, no ties, and a multiple of %d rows)", Explain(f.NoMono), f.Binning.Levels*f.Binning.Bins)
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
		warnings = append(warnings, fmt.Sprintf("the bound fails on the %s rows: precision is below %v for %s", rows, m.Bound, strings.Join(broken, ", ")))
	}
	return warnings
}
