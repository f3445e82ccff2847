package view

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/chart"
	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim/stream"
)

// Comparison is a finished call of [stream.Compare].
type Comparison struct {
	Source  stream.Source
	File    *StreamFile // nil for a Gaussian stream
	Deltas  []float64
	Results [][]stream.Result // for each price
	Options stream.Options
}

// Stream shows a comparison. On a Gaussian stream it adds when the queries and the mistakes happen.
func Stream(c Comparison) *Result {
	r, learner := &Result{Warnings: c.warnings()}, c.Options.Learner
	source, data := c.describeSource()
	r.Heading = fmt.Sprintf("%s. Learner: %s, η = %g, q0 = %g", source, learner.Rule, learner.Eta, learner.Q0)
	if learner.M0 != 0 {
		r.Heading += fmt.Sprintf(", m0 = %g", learner.M0)
	}
	r.Heading += "."
	r.Figure = func() (chart.Figure, error) { return c.figure(r.Heading), nil }
	r.Rows.Columns = []string{
		"policy", "rule", "delta", "cost", "cost_se", "queries", "mistakes", "q", "excess", "excess_low", "excess_high", "tuned", "at_edge",
	}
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
		if c.File == nil {
			r.View = append(r.View, streamTiming(ranked))
		}
	}
	r.Extra, r.Notes = []report.Field{{Name: "data", Value: data}, {Name: "curves", Value: report.List(curves...)}}, c.notes()
	return r
}

func (c Comparison) rule(r stream.Result) string {
	if r.Method.SecondOrder() {
		return "ridge"
	}
	return fmt.Sprint(c.Options.Learner.Rule)
}

func streamRanking(ranked []stream.Result, delta float64) report.Table {
	table := report.Table{
		Title:   fmt.Sprintf("Cost, queries and mistakes per row of data, at Δ = %g:", delta),
		Columns: []string{"policy", "cost", "excess", "queries", "mistakes", "final q"},
	}
	for i, r := range ranked {
		shown := excessCell(r.Excess)
		if i == 0 {
			shown = report.Value{}
		}
		table.Add(report.Text(r.Method.Name), report.WithError(r.Cost.Mean, r.Cost.SE), shown,
			report.Noisy(r.Queries.Mean, r.Queries.SE), report.Noisy(r.Mistakes.Mean, r.Mistakes.SE), finalNorm2(r.Norm2))
	}
	return table
}

// excessCell shows a difference with the half-width of its interval.
func excessCell(e stream.Estimate) report.Value {
	reach := e.High - e.Mean
	if !(reach > 0) {
		return report.Digits(e.Mean, 3)
	}
	return report.Number(e.Mean).Shown(fmt.Sprintf("%s ± %s", report.Noisy(e.Mean, reach), report.Noisy(reach, reach)))
}

func finalNorm2(q float64) report.Value {
	if math.IsInf(q, 1) {
		return report.Value{}.Shown("> 1e308")
	}
	return report.Digits(q, 2)
}

func streamTiming(ranked []stream.Result) report.Table {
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

func timeOf(p stream.Point) float64     { return p.T }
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

// curveObject keeps about twenty points of a curve, with the last.
func curveObject(r stream.Result, delta float64) report.Value {
	var points []stream.Point
	for i := len(r.Curve) - 1; i > 0; i -= max(len(r.Curve)/20, 1) {
		points = append(points, r.Curve[i])
	}
	slices.Reverse(points)
	list := func(name string, value func(stream.Point) float64) report.Field {
		return report.Field{Name: name, Value: report.ListOf(points, func(p stream.Point) report.Value { return report.Number(value(p)) })}
	}
	return report.Object(
		report.Field{Name: "policy", Value: report.Text(r.Method.Name)}, report.Field{Name: "delta", Value: report.Number(delta)},
		list("t", timeOf), list("cost", costOf), list("queries", queriesOf), list("mistakes", mistakesOf))
}

// figure draws the cumulative cost, queries and mistakes, with a row of panels for each price.
func (c Comparison) figure(title string) chart.Figure {
	figure := chart.Figure{Title: title, Columns: 3}
	for i, delta := range c.Deltas {
		for _, quantity := range []struct {
			name  string
			value func(stream.Point) float64
		}{{"cost", costOf}, {"queries", queriesOf}, {"mistakes", mistakesOf}} {
			panel := chart.Panel{
				Title:  fmt.Sprintf("Cumulative %s, Δ = %g", quantity.name, delta),
				XLabel: "t (rows seen, over d)", YLabel: "total so far, over the rows in a pass",
			}
			for k, r := range c.Results[i] {
				series := c.styled(k)
				for _, p := range r.Curve {
					series.Add(p.T, quantity.value(p))
				}
				panel.Series = append(panel.Series, series)
			}
			figure.Panels = append(figure.Panels, panel)
		}
	}
	return figure
}

// styled returns the name and the look of the k-th family.
func (c Comparison) styled(k int) chart.Series {
	const colours = 10
	method := c.Results[0][k].Method
	series := chart.Series{Name: method.Name, Color: k}
	for _, results := range c.Results[1:] { // One legend serves every price, so it lists each choice.
		if name := results[k].Method.Name; results[k].Tuned {
			series.Name += " | " + name
		}
	}
	if k/colours%2 == 1 {
		series.Style = chart.Dashed
	}
	if _, all := method.Policy.(model.All); all {
		return reference(series)
	}
	return series
}
