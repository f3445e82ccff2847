package view

import (
	"fmt"
	"math"
	"slices"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/chart"
	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
	"github.com/margincheck/margincheck/internal/study/forecast"
	"github.com/margincheck/margincheck/sim/stream"
)

// Comparison is a finished call of [stream.Compare].
type Comparison struct {
	Source  stream.Source
	File    *StreamFile // nil for a Gaussian stream
	Deltas  []float64
	Results [][]stream.Result // for each price
	Options stream.Options
	// StreamRows is the length of the stream of which the source is a pilot, or 0.
	StreamRows int
	// Forecasts, if asked for, has one for each result.
	Forecasts [][]forecast.Forecast
}

// Stream shows a comparison. On a Gaussian stream it adds when the queries and the mistakes happen.
func Stream(c Comparison) *Result {
	r := new(Result)
	c.describe(r)
	r.Figure = func() (chart.Figure, error) { return c.figure(r.Heading), nil }
	var costs []report.Table
	var curves report.Table
	for i, results := range c.Results {
		costs = append(costs, c.costs(i))
		r.View = append(r.View, ranked(costs[i], results))
		if c.File == nil {
			r.View = append(r.View, ranked(timing(results), results))
		}
		for _, result := range results {
			addCurve(curves.Row(), result, c.Deltas[i])
		}
	}
	r.Set("curves", curves)
	r.Rows, r.Notes = report.Concat(costs...), c.notes()
	return r
}

// ranked returns a table that has one row for each result, with the best first.
func ranked(t report.Table, results []stream.Result) report.Table {
	rows := t.Rows
	t.Rows = slices.Clone(rows)
	for k, r := range results {
		t.Rows[r.Rank] = rows[k]
	}
	return t
}

// costs returns the table of the i-th price.
func (c Comparison) costs(i int) report.Table {
	t := report.Table{Title: fmt.Sprintf("Cost, queries and mistakes per row of data, at Δ = %g:", c.Deltas[i])}
	if c.Options.Budget > 0 {
		t.Title = fmt.Sprintf("Final error within a budget of %g labels per row, with the cost per row at Δ = %g:",
			c.Options.Budget, c.Deltas[i])
	}
	_, heldOut := c.Source.(stream.Split)
	for k, r := range c.Results[i] {
		row := c.policyRow(&t, i, k)
		row.Add("cost", report.WithError(r.Cost.Mean, r.Cost.SE))
		row.Data("cost_se", report.Number(r.Cost.SE))
		if heldOut || c.Options.Budget > 0 {
			row.Show("test error", report.WithError(r.TestError.Mean, r.TestError.SE))
		}
		row.Show("excess", excessCell(r))
		row.Add("queries", report.Noisy(r.Queries.Mean, r.Queries.SE))
		row.Add("mistakes", report.Noisy(r.Mistakes.Mean, r.Mistakes.SE))
		row.AddAs("q", "final q", finalNorm2(r.Norm2))
		row.Data("excess", report.Number(r.Excess.Mean))
		row.Data("excess_low", report.Number(r.Excess.Low))
		row.Data("excess_high", report.Number(r.Excess.High))
		row.Data("tuned", report.Bool(r.Tuned))
		row.Data("at_edge", report.Bool(r.AtEdge))
		if heldOut || c.Options.Budget > 0 {
			row.Data("test_error", report.Number(r.TestError.Mean))
			row.Data("test_error_se", report.Number(r.TestError.SE))
		}
		if c.Forecasts != nil {
			row.Add("forecast", report.Digits(c.Forecasts[i][k].Cost, 3))
			row.AddAs("forecast_error", "off by", percentCell(c.Forecasts[i][k].Off))
		}
	}
	return t
}

// policyRow adds a row that says which is the k-th result at the i-th price.
func (c Comparison) policyRow(t *report.Table, i, k int) report.Row {
	method, rule := c.Results[i][k].Method, "ridge"
	if !method.SecondOrder() {
		rule = fmt.Sprint(method.Learner.Rule)
	}
	row := t.Row()
	row.Add("policy", report.Text(method.Name))
	row.Data("rule", report.Text(rule))
	row.Data("delta", report.Number(c.Deltas[i]))
	return row
}

func percentCell(share float64) report.Value {
	if math.IsNaN(share) {
		return report.Value{}
	}
	return report.Number(share).Shown(fmt.Sprintf("%+d%%", int(math.Round(100*share))))
}

// excessCell shows the excess with the half-width of its interval.
func excessCell(r stream.Result) report.Value {
	mean, reach := r.Excess.Mean, r.Excess.High-r.Excess.Mean
	switch {
	case r.Rank == 0:
		return report.Value{}
	case reach > 0:
		return report.Number(mean).Shown(fmt.Sprintf("%s ± %s", report.Noisy(mean, reach), report.Noisy(reach, reach)))
	}
	return report.Digits(mean, 3)
}

func finalNorm2(q float64) report.Value {
	if math.IsInf(q, 1) {
		return report.Value{}.Shown("> 1e308")
	}
	return report.Digits(q, 2)
}

func timing(results []stream.Result) report.Table {
	t := report.Table{Title: "The time t by which half of the labels were bought, and half of the mistakes made:"}
	for _, r := range results {
		row := t.Row()
		row.Add("policy", report.Text(r.Method.Name))
		row.Add("queries", report.Digits(r.HalfTime(queriesOf), 2))
		row.Add("mistakes", report.Digits(r.HalfTime(mistakesOf), 2))
	}
	return t
}

func timeOf(p stream.Point) float64     { return p.T }
func costOf(p stream.Point) float64     { return p.Cost }
func queriesOf(p stream.Point) float64  { return p.Queries }
func mistakesOf(p stream.Point) float64 { return p.Mistakes }

// addCurve keeps about twenty points of a curve, with the last.
func addCurve(row report.Row, r stream.Result, delta float64) {
	list := func(value func(stream.Point) float64) report.Value {
		var values []float64
		for i := len(r.Curve) - 1; i > 0; i -= max(len(r.Curve)/20, 1) {
			values = slices.Insert(values, 0, value(r.Curve[i]))
		}
		return report.ListOf(values, report.Number)
	}
	row.Add("policy", report.Text(r.Method.Name))
	row.Add("delta", report.Number(delta))
	row.Add("t", list(timeOf))
	row.Add("cost", list(costOf))
	row.Add("queries", list(queriesOf))
	row.Add("mistakes", list(mistakesOf))
}
