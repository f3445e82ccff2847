package view

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/chart"
	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/internal/study/validation"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/control"
)

// ownName is the policy's name among the families.
const ownName = "this policy"

// Validation shows the verdicts as rows, and the ranking beside them.
func Validation(v validation.Result) *Result {
	r := &Result{Warnings: v.Warnings, Verdict: v.Verdict()}
	r.Heading = fmt.Sprintf("Validation to t = %g: %s", v.Task.Horizon, Problem{v.Task.Problem, v.Policy})
	r.Figure = func() (chart.Figure, error) { return validationFigure(r.Heading, v), nil }
	r.Rows.Columns, r.Notes = []string{"id", "statement", "verdict"}, []string{"Verdict: " + string(v.Verdict())}
	for _, row := range v.Rows() {
		r.Rows.Add(report.Text(row.ID), report.Text(row.Statement), report.Text(string(row.Verdict)))
	}
	standings := ranking(v)
	r.View = []report.Table{r.Rows, standings}
	if len(v.Tuning) > 0 {
		r.View = append(r.View, tuning(v, 5))
	}
	var kind report.Value
	if v.Ranking.Global() {
		kind = report.Text("global")
	} else if len(v.Ranking.Families) > 0 {
		kind = report.Text("best-found")
	}
	r.Extra = []report.Field{
		{Name: "verdict", Value: report.Text(string(v.Verdict()))},
		{Name: "policy", Value: report.Text(v.Policy)},
		{Name: "value", Value: report.Number(v.Value())},
		{Name: "optimum", Value: report.Number(v.Ranking.Best.Value)},
		{Name: "optimum_kind", Value: kind},
		{Name: "gap", Value: report.Number(v.Gap())},
		{Name: "growth", Value: report.Object(
			report.Field{Name: "kind", Value: report.Text(string(v.Growth.Kind))},
			report.Field{Name: "exponent", Value: report.Number(v.Growth.Exponent)},
			report.Field{Name: "coefficient", Value: report.Number(v.Growth.Coefficient)},
		)},
		{Name: "ranking", Value: standings.Objects()},
	}
	return r
}

// ranking lists the optimum, the tuned families and the policy, best first.
func ranking(v validation.Result) report.Table {
	t := report.Table{Title: rankingTitle(v), Columns: []string{"family", "value", "gap", "query_rate"}}
	add := func(name string, final model.Point, gap float64) {
		shown := report.Number(gap)
		if numeric.Finite(gap) {
			shown = shown.Shown(fmt.Sprintf("%.2f%%", 100*gap))
		}
		t.Add(report.Text(name), report.Number(v.Task.Value(final)), shown, queryRate(final))
	}
	entries, place := v.Ranking.Families, v.Ahead()
	if v.Overspends() {
		place = len(entries)
	}
	if v.Ranking.Global() {
		entries, place = slices.Concat([]control.Result{v.Ranking.Best}, entries), place+1
	}
	for i := range len(entries) + 1 {
		if i == place {
			add(ownName, v.Final(), v.Gap())
		}
		if i < len(entries) {
			add(string(entries[i].Family), entries[i].Final, relativeGap(entries[i].Value, v.Ranking.Best.Value))
		}
	}
	return t
}

func relativeGap(value, best float64) float64 {
	if math.Abs(value-best) <= 1e-9*best {
		return 0
	}
	return value/best - 1
}

func rankingTitle(v validation.Result) string {
	terms := fmt.Sprintf("Δ = %g", v.Task.Problem.Delta)
	if v.Task.Objective == control.Error {
		terms = fmt.Sprintf("a budget of %.4g", v.Task.Budget)
	}
	return fmt.Sprintf("The %s at t = %g with %s, and the gap to %s:", v.Task.Objective, v.Task.Horizon, terms, v.Ranking.BestName())
}

// tuning lists the best policies of the grid, by their parameters.
func tuning(v validation.Result, most int) report.Table {
	trials := v.Tuning[:min(most, len(v.Tuning))]
	t := report.Table{
		Title:   fmt.Sprintf("The best %d of the grid's %d policies:", len(trials), len(v.Tuning)),
		Columns: []string{"parameters", "value", "query_rate"},
	}
	for _, trial := range trials {
		_, parameters, _ := strings.Cut(trial.Text, "; ")
		t.Add(report.Text(parameters), report.Number(v.Task.Value(trial.Final)), queryRate(trial.Final))
	}
	return t
}
