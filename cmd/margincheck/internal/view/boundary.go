package view

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
	"github.com/margincheck/margincheck/internal/boundary"
)

var boundaryColumns = []string{"method", "tp", "count", "recall", "precision"}

func selectionRate(x float64) report.Value {
	if math.IsNaN(x) {
		return report.Value{}
	}
	return report.Number(x).Shown(fmt.Sprintf("%.4f", x))
}

// measures returns a row without its method. All of it is null for a method that was not scored.
func measures(e boundary.Evaluation, method boundary.Method) []report.Value {
	t, ok := e.Selected[method]
	if !ok {
		return make([]report.Value, len(boundaryColumns)-1)
	}
	return []report.Value{report.Int(t.TP), report.Int(t.Count), selectionRate(t.Recall(e.All)), selectionRate(t.Precision())}
}

func measureTable(title string, m boundary.Model, e boundary.Evaluation) report.Table {
	t := report.Table{Title: title, Columns: slices.Clone(boundaryColumns)}
	for _, rule := range m.Rules {
		t.Add(append([]report.Value{report.Text(string(rule.Method))}, measures(e, rule.Method)...)...)
	}
	return t
}

func describeRule(m boundary.Model) string {
	b := m.Binning
	return fmt.Sprintf("precision ≥ %v, on %d × %d %s cells", m.Bound, b.Levels, b.Bins, b.Scheme)
}

func ruleSize(all boundary.Tally) string {
	if all.Count == 1 {
		return fmt.Sprintf("1 row (%d positive)", all.TP)
	}
	return fmt.Sprintf("%d rows (%d positive)", all.Count, all.TP)
}

// BoundaryFit reports a fit. secondFile says whether the held-out rows were apart from those fitted.
func BoundaryFit(a boundary.Assessment, secondFile bool) report.Report {
	all, held := a.InSample.All, a.HeldOut.All
	r := report.Report{
		Heading: "The most recall at " + describeRule(a.Model),
		Rows:    measureTable("", a.Model, a.InSample),
		View:    []report.Table{measureTable("In sample: "+ruleSize(all), a.Model, a.InSample)},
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
		r.Rows.Rows[i] = append(r.Rows.Rows[i], measures(a.HeldOut, rule.Method)...)
	}
	if held.Count > 0 {
		title := fmt.Sprintf("Held out: %s, after a second fit on the other %d", ruleSize(held), all.Count-held.Count)
		if secondFile {
			title = "Held out: the second file's " + ruleSize(held)
		}
		r.View = append(r.View, measureTable(title, a.Model, a.HeldOut))
	}
	r.View = append(r.View, thresholds(a.Model)...)
	return r
}

// BoundaryApplied reports what a saved boundary selects from new rows.
func BoundaryApplied(m boundary.Model, e boundary.Evaluation, labelled bool) report.Report {
	title, positives := ruleSize(e.All), report.Int(e.All.TP)
	rows := measureTable("", m, e)
	if !labelled {
		title, positives = fmt.Sprintf("Rows: %d, with no labels", e.All.Count), report.Value{}
		for _, row := range rows.Rows {
			row[1], row[3], row[4] = report.Value{}, report.Value{}, report.Value{}
		}
	}
	view := rows
	view.Title = title
	return report.Report{
		Heading: "A boundary fitted for " + describeRule(m), Rows: rows, View: append([]report.Table{view}, thresholds(m)...),
		Extra: []report.Field{{Name: "data", Value: report.Object(
			report.Field{Name: "rows", Value: report.Int(e.All.Count)}, report.Field{Name: "positives", Value: positives},
		)}},
	}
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
		row := []report.Value{report.Int(level + 1), edge(b.UncertaintyEdges(0).Lower(level), "-∞", "∞")}
		if b.Scheme == boundary.ScoreUnc && level > 0 {
			row[1] = report.Value{}.Shown("by bin")
		}
		for _, rule := range m.Rules {
			row = append(row, edge(leastScore(b, rule, level), "any", "none"))
		}
		t.Add(row...)
	}
	return []report.Table{t}
}

func edge(x float64, low, high string) report.Value {
	switch {
	case math.IsInf(x, -1):
		return report.Value{}.Shown(low)
	case math.IsInf(x, 1):
		return report.Value{}.Shown(high)
	}
	return report.Number(x)
}

// FitWarnings returns what a user should know before trusting a fit.
func FitWarnings(a boundary.Assessment) (warnings []string) {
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
	return append(warnings, UnseenWarnings("held-out", a.Model, a.HeldOut)...)
}

// WhyNoMono explains why the monotone method was left out.
func WhyNoMono(f boundary.Fitted) string {
	if f.Grid.Equal() {
		return f.NoMono.Error()
	}
	return fmt.Sprintf("%v (equal cells take a quantile binning, no ties, and a multiple of %d rows)", f.NoMono, f.Binning.Levels*f.Binning.Bins)
}

// UnseenWarnings names the methods that break the bound on rows that they were not fitted to.
func UnseenWarnings(rows string, m boundary.Model, e boundary.Evaluation) (warnings []string) {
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
