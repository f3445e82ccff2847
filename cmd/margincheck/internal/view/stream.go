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
	r := c.describe()
	r.Figure = func() (chart.Figure, error) { return c.figure(r.Heading), nil }
	costs := "Cost, queries and mistakes per row of data, at Δ = "
	if c.Options.Budget > 0 {
		costs = fmt.Sprintf("Final error within a budget of %g labels per row, with the cost per row at Δ = ",
			c.Options.Budget)
	}
	const halfTimes = "The time t by which half of the labels were bought, and half of the mistakes made:"
	for i, delta := range c.Deltas {
		r.View = append(r.View, c.ranked(i, c.addCost, fmt.Sprintf("%s%g:", costs, delta)))
		if c.Forecasts != nil {
			title := fmt.Sprintf("The cost by the ODE, beside the measured one, at Δ = %g:", delta)
			r.View = append(r.View, c.ranked(i, c.addForecast, title))
		}
		if c.File == nil {
			r.View = append(r.View, c.ranked(i, c.addHalfTimes, halfTimes))
		}
	}
	r.Set("curves", c.allPrices(c.addCurve))
	r.Rows, r.Notes = c.allPrices(c.addCost), append(c.labelNotes(), c.notes()...)
	return r
}

// A filler adds to a row some cells of the k-th result at the i-th price.
type filler func(row report.Row, i, k int)

// ranked returns the table of the i-th price, with the best policy first.
func (c Comparison) ranked(i int, fill filler, title string) report.Table {
	t := report.Table{Title: title}
	for rank := range c.Results[i] {
		k := slices.IndexFunc(c.Results[i], func(r stream.Result) bool { return r.Rank == rank })
		fill(c.policyRow(&t, i, k), i, k)
	}
	return t
}

// allPrices returns one table of every price, with the policies in the order given.
func (c Comparison) allPrices(fill filler) (t report.Table) {
	for i, results := range c.Results {
		for k := range results {
			fill(c.policyRow(&t, i, k), i, k)
		}
	}
	return t
}

func (c Comparison) addCost(row report.Row, i, k int) {
	r := c.Results[i][k]
	_, heldOut := c.Source.(stream.Split)
	tested := heldOut || c.Options.Budget > 0
	row.Add("cost", report.WithError(r.Cost.Mean, r.Cost.SE))
	row.Data("cost_se", r.Cost.SE)
	if tested {
		row.Show("test error", report.WithError(r.TestError.Mean, r.TestError.SE))
	}
	row.Show("excess", excessCell(r))
	row.Add("queries", report.Noisy(r.Queries.Mean, r.Queries.SE))
	row.Add("mistakes", report.Noisy(r.Mistakes.Mean, r.Mistakes.SE))
	if !tested { // A terminal has no room for both.
		row.Show("final q", finalNorm2(r.Norm2))
	}
	row.Data("q", r.Norm2)
	row.Data("excess", r.Excess.Mean)
	row.Data("excess_low", r.Excess.Low)
	row.Data("excess_high", r.Excess.High)
	row.Data("tuned", r.Tuned)
	row.Data("at_edge", r.AtEdge)
	row.Data("test_error", r.TestError.Mean)
	row.Data("test_error_se", r.TestError.SE)
	predicted := forecast.Forecast{Cost: math.NaN(), Off: math.NaN()}
	if c.Forecasts != nil {
		predicted = c.Forecasts[i][k]
	}
	row.Data("forecast", predicted.Cost)
	row.Data("forecast_error", predicted.Off)
	row.Data("name", c.name(i, k))
}

func (c Comparison) addForecast(row report.Row, i, k int) {
	measured, predicted := c.Results[i][k].Cost, c.Forecasts[i][k]
	row.Add("cost", report.WithError(measured.Mean, measured.SE))
	row.Add("forecast", report.Digits(predicted.Cost, 3))
	row.Add("off by", percentCell(predicted.Off))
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
	row.Data("policy", method.Name)
	row.Data("rule", rule)
	row.Data("delta", c.Deltas[i])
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

func (c Comparison) addHalfTimes(row report.Row, i, k int) {
	row.Add("queries", report.Digits(c.Results[i][k].HalfTime(queriesOf), 2))
	row.Add("mistakes", report.Digits(c.Results[i][k].HalfTime(mistakesOf), 2))
}

func timeOf(p stream.Point) float64     { return p.T }
func costOf(p stream.Point) float64     { return p.Cost }
func queriesOf(p stream.Point) float64  { return p.Queries }
func mistakesOf(p stream.Point) float64 { return p.Mistakes }

// addCurve keeps about twenty points of a curve, with the last.
func (c Comparison) addCurve(row report.Row, i, k int) {
	points := c.Results[i][k].Curve
	list := func(value func(stream.Point) float64) report.Value {
		var values []float64
		for j := len(points) - 1; j > 0; j -= max(len(points)/20, 1) {
			values = slices.Insert(values, 0, value(points[j]))
		}
		return numberList(values...)
	}
	row.Add("t", list(timeOf))
	row.Add("cost", list(costOf))
	row.Add("queries", list(queriesOf))
	row.Add("mistakes", list(mistakesOf))
}
