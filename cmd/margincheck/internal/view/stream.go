package view

import (
	"cmp"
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
	Labels  []string          // for each result of a price, empty if it has none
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
		if c.Forecasts != nil {
			r.View = append(r.View, ranked(c.forecasts(i), results))
		}
		if c.File == nil {
			r.View = append(r.View, ranked(c.timing(i), results))
		}
		for k, result := range results {
			addCurve(c.policyRow(&curves, i, k), result)
		}
	}
	r.Set("curves", curves)
	r.Rows, r.Notes = report.Concat(costs...), append(c.labelNotes(), c.notes()...)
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
	tested := heldOut || c.Options.Budget > 0
	for k, r := range c.Results[i] {
		row := c.policyRow(&t, i, k)
		row.Add("cost", report.WithError(r.Cost.Mean, r.Cost.SE))
		row.Data("cost_se", report.Number(r.Cost.SE))
		if tested {
			row.Show("test error", report.WithError(r.TestError.Mean, r.TestError.SE))
		}
		row.Show("excess", excessCell(r))
		row.Add("queries", report.Noisy(r.Queries.Mean, r.Queries.SE))
		row.Add("mistakes", report.Noisy(r.Mistakes.Mean, r.Mistakes.SE))
		if !tested { // A terminal has no room for both.
			row.Show("final q", finalNorm2(r.Norm2))
		}
		row.Data("q", report.Number(r.Norm2))
		row.Data("excess", report.Number(r.Excess.Mean))
		row.Data("excess_low", report.Number(r.Excess.Low))
		row.Data("excess_high", report.Number(r.Excess.High))
		row.Data("tuned", report.Bool(r.Tuned))
		row.Data("at_edge", report.Bool(r.AtEdge))
		row.Data("test_error", report.Number(r.TestError.Mean))
		row.Data("test_error_se", report.Number(r.TestError.SE))
		predicted := forecast.Forecast{Cost: math.NaN(), Off: math.NaN()}
		if c.Forecasts != nil {
			predicted = c.Forecasts[i][k]
		}
		row.Data("forecast", report.Number(predicted.Cost))
		row.Data("forecast_error", report.Number(predicted.Off))
		row.Data("name", report.Text(c.name(i, k)))
	}
	return t
}

// forecasts returns the table of the i-th price's forecasts, for people.
func (c Comparison) forecasts(i int) report.Table {
	t := report.Table{Title: fmt.Sprintf("The cost by the ODE, beside the measured one, at Δ = %g:", c.Deltas[i])}
	for k, r := range c.Results[i] {
		row := c.policyRow(&t, i, k)
		row.Add("cost", report.WithError(r.Cost.Mean, r.Cost.SE))
		row.Add("forecast", report.Digits(c.Forecasts[i][k].Cost, 3))
		row.Add("off by", percentCell(c.Forecasts[i][k].Off))
	}
	return t
}

// name is what tables and legends call the k-th result at the i-th price.
func (c Comparison) name(i, k int) string { return cmp.Or(c.Labels[k], c.Results[i][k].Method.Name) }

// policyRow adds a row that says which is the k-th result at the i-th price.
func (c Comparison) policyRow(t *report.Table, i, k int) report.Row {
	method, rule := c.Results[i][k].Method, "ridge"
	if !method.SecondOrder() {
		rule = fmt.Sprint(method.Learner.Rule)
	}
	row := t.Row()
	row.Show("policy", report.Text(c.name(i, k)))
	row.Data("policy", report.Text(method.Name))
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

func (c Comparison) timing(i int) report.Table {
	t := report.Table{Title: "The time t by which half of the labels were bought, and half of the mistakes made:"}
	for k, r := range c.Results[i] {
		row := c.policyRow(&t, i, k)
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
func addCurve(row report.Row, r stream.Result) {
	list := func(value func(stream.Point) float64) report.Value {
		var values []float64
		for i := len(r.Curve) - 1; i > 0; i -= max(len(r.Curve)/20, 1) {
			values = slices.Insert(values, 0, value(r.Curve[i]))
		}
		return report.ListOf(values, report.Number)
	}
	row.Add("t", list(timeOf))
	row.Add("cost", list(costOf))
	row.Add("queries", list(queriesOf))
	row.Add("mistakes", list(mistakesOf))
}
