package view

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
	"github.com/margincheck/margincheck/sim/stream"
)

// Comparison is a finished call of [stream.Compare].
type Comparison struct {
	Deltas  []float64
	Results [][]stream.Result // for each price
	Options stream.Options
	// Timing adds a table of when the queries and the mistakes happen.
	Timing bool
}

// Report returns the tables and the data of the comparison.
func (c Comparison) Report() report.Report {
	r := report.Report{Rows: report.Table{Columns: []string{
		"policy", "rule", "delta", "cost", "cost_se", "queries", "mistakes", "q",
		"excess", "excess_low", "excess_high", "tuned", "at_edge",
	}}}
	var curves []report.Value
	for i, delta := range c.Deltas {
		for _, result := range c.Results[i] {
			r.Rows.Add(report.Text(result.Method.Name), report.Text(c.rule(result)), report.Number(delta),
				report.Number(result.Cost.Mean), report.Number(result.Cost.SE),
				report.Number(result.Queries.Mean), report.Number(result.Mistakes.Mean), report.Number(result.Norm2),
				report.Number(result.Excess.Mean), report.Number(result.Excess.Low), report.Number(result.Excess.High),
				report.Bool(result.Tuned), report.Bool(result.AtEdge))
			curves = append(curves, curveObject(result, delta))
		}
		ranked := slices.SortedStableFunc(slices.Values(c.Results[i]), func(a, b stream.Result) int {
			return cmp.Compare(a.Cost.Mean, b.Cost.Mean)
		})
		r.View = append(r.View, streamRanking(ranked, delta))
		if c.Timing {
			r.View = append(r.View, timing(ranked))
		}
	}
	r.Extra, r.Notes = []report.Field{{Name: "curves", Value: report.List(curves...)}}, c.notes()
	return r
}

func (c Comparison) rule(r stream.Result) string {
	if r.Method.SecondOrder() {
		return "ridge"
	}
	return fmt.Sprint(c.Options.Learner.Rule)
}

func (c Comparison) any(holds func(stream.Result) bool) bool {
	return slices.ContainsFunc(slices.Concat(c.Results...), holds)
}

func streamRanking(ranked []stream.Result, delta float64) report.Table {
	table := report.Table{
		Title:   fmt.Sprintf("Cost, queries and mistakes per row of data, at Δ = %g:", delta),
		Columns: []string{"policy", "cost", "excess", "queries", "mistakes", "final q"},
	}
	for i, r := range ranked {
		shown := excess(r.Excess)
		if i == 0 {
			shown = report.Value{}
		}
		table.Add(report.Text(r.Method.Name), report.WithError(r.Cost.Mean, r.Cost.SE), shown,
			report.Noisy(r.Queries.Mean, r.Queries.SE), report.Noisy(r.Mistakes.Mean, r.Mistakes.SE), norm(r.Norm2))
	}
	return table
}

// excess shows a difference with the half-width of its interval.
func excess(e stream.Estimate) report.Value {
	reach := e.High - e.Mean
	if !(reach > 0) {
		return report.Digits(e.Mean, 3)
	}
	return report.Number(e.Mean).Shown(fmt.Sprintf("%s ± %s", report.Noisy(e.Mean, reach), report.Noisy(reach, reach)))
}

func norm(q float64) report.Value {
	if math.IsInf(q, 1) {
		return report.Value{}.Shown("> 1e308")
	}
	return report.Digits(q, 2)
}

func timing(ranked []stream.Result) report.Table {
	table := report.Table{
		Title:   "The time t by which half of the labels were bought, and half of the mistakes made:",
		Columns: []string{"policy", "queries", "mistakes"},
	}
	for _, r := range ranked {
		table.Add(report.Text(r.Method.Name),
			report.Digits(halfTime(r.Curve, queriesOf), 2), report.Digits(halfTime(r.Curve, mistakesOf), 2))
	}
	return table
}

func costOf(p stream.Point) float64     { return p.Cost }
func queriesOf(p stream.Point) float64  { return p.Queries }
func mistakesOf(p stream.Point) float64 { return p.Mistakes }

// halfTime returns when a count reached half of its total, or NaN if that is 0.
func halfTime(curve []stream.Point, count func(stream.Point) float64) float64 {
	half := count(curve[len(curve)-1]) / 2
	i := slices.IndexFunc(curve, func(p stream.Point) bool { return count(p) > half })
	if i < 1 {
		return math.NaN()
	}
	before, after := curve[i-1], curve[i]
	return before.T + (after.T-before.T)*(half-count(before))/(count(after)-count(before))
}

func along(curve []stream.Point, value func(stream.Point) float64) []float64 {
	values := make([]float64, len(curve))
	for i, p := range curve {
		values[i] = value(p)
	}
	return values
}

func timeOf(p stream.Point) float64 { return p.T }

// curveObject keeps about twenty points of a curve, with the last.
func curveObject(r stream.Result, delta float64) report.Value {
	var points []stream.Point
	for i := len(r.Curve) - 1; i > 0; i -= max(len(r.Curve)/20, 1) {
		points = append(points, r.Curve[i])
	}
	slices.Reverse(points)
	list := func(name string, value func(stream.Point) float64) report.Field {
		return report.Field{Name: name, Value: report.ListOf(along(points, value), report.Number)}
	}
	return report.Object(
		report.Field{Name: "policy", Value: report.Text(r.Method.Name)}, report.Field{Name: "delta", Value: report.Number(delta)},
		list("t", timeOf), list("cost", costOf), list("queries", queriesOf), list("mistakes", mistakesOf))
}

func (c Comparison) notes() []string {
	note := fmt.Sprintf("Means of %d shuffles, with the standard error of the last digit in brackets. "+
		"Excess is the cost over the top row's, with its paired 95%% interval.", c.Options.Shuffles)
	if c.Options.Shuffles == 1 {
		note = "One shuffle, so the noise is unknown. Excess is the cost over the top row's."
	}
	if c.any(func(r stream.Result) bool { return r.Tuned }) {
		note += fmt.Sprintf(" Tuning used other shuffles (%d).", c.Options.TuningShuffles)
	}
	if c.any(func(r stream.Result) bool { return r.Method.SecondOrder() }) {
		note += " BBQ and DGS learn by ridge regression, from w = 0."
	}
	return []string{note}
}
