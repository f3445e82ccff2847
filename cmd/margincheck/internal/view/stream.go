package view

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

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
	// Forecasts, if asked for, has one for each result.
	Forecasts [][]forecast.Forecast
}

// Stream shows a comparison. On a Gaussian stream it adds when the queries and the mistakes happen.
func Stream(c Comparison) *Result {
	r, learner := &Result{Warnings: c.warnings()}, c.Options.Learner
	source, data := c.describeSource()
	r.Heading = fmt.Sprintf("%s. Learner: %s, η = %g, q0 = %g", source, learner.Rule, learner.Eta, learner.Q0)
	if learner.M0 != 0 {
		r.Heading += fmt.Sprintf(", m0 = %g", learner.M0)
	}
	if learner.Rate != nil {
		r.Heading += fmt.Sprintf(", rate %v", learner.Rate)
	}
	if learner.Decay != 0 {
		r.Heading += fmt.Sprintf(", decay %g", learner.Decay)
	}
	r.Heading += "."
	r.Figure = func() (chart.Figure, error) { return c.figure(r.Heading), nil }
	r.Rows.Columns = []string{
		"policy", "rule", "delta", "cost", "cost_se", "queries", "mistakes", "q", "excess", "excess_low", "excess_high", "tuned", "at_edge",
	}
	if c.tested() {
		r.Rows.Columns = append(r.Rows.Columns, "test_error", "test_error_se")
	}
	if c.Forecasts != nil {
		r.Rows.Columns = append(r.Rows.Columns, "forecast", "forecast_error")
	}
	var curves []report.Value
	for i, delta := range c.Deltas {
		for k, result := range c.Results[i] {
			row := []report.Value{report.Text(result.Method.Name), report.Text(c.rule(result)), report.Number(delta),
				report.Number(result.Cost.Mean), report.Number(result.Cost.SE),
				report.Number(result.Queries.Mean), report.Number(result.Mistakes.Mean), report.Number(result.Norm2),
				report.Number(result.Excess.Mean), report.Number(result.Excess.Low), report.Number(result.Excess.High),
				report.Bool(result.Tuned), report.Bool(result.AtEdge)}
			if c.tested() {
				row = append(row, report.Number(result.TestError.Mean), report.Number(result.TestError.SE))
			}
			if c.Forecasts != nil {
				row = append(row, report.Number(c.forecastOf(i, k).Cost()), report.Number(c.forecastError(i, k)))
			}
			r.Rows.Add(row...)
			curves = append(curves, curveObject(result, delta))
		}
		r.View = append(r.View, c.ranking(i))
		if c.File == nil {
			r.View = append(r.View, c.timing(i))
		}
	}
	r.Extra, r.Notes = []report.Field{{Name: "data", Value: data}, {Name: "curves", Value: report.List(curves...)}}, c.notes()
	return r
}

func (c Comparison) rule(r stream.Result) string {
	if r.Method.SecondOrder() {
		return "ridge"
	}
	return fmt.Sprint(r.Method.Learner.Rule)
}

// tested reports whether the final error was asked for.
func (c Comparison) tested() bool {
	_, heldOut := c.Source.(stream.Split)
	return heldOut || c.Options.Budget > 0
}

func (c Comparison) forecastOf(i, k int) forecast.Forecast {
	if c.Forecasts == nil {
		return forecast.Forecast{}
	}
	return c.Forecasts[i][k]
}

// forecastError is forecast/cost − 1, or NaN where there is no forecast or no cost.
func (c Comparison) forecastError(i, k int) float64 {
	if cost := c.Results[i][k].Cost.Mean; cost > 0 {
		return c.forecastOf(i, k).Cost()/cost - 1
	}
	return math.NaN()
}

// ranks returns the places of the i-th price's results, the best first.
func (c Comparison) ranks(i int) []int {
	objectives, places := make([]float64, len(c.Results[i])), make([]int, len(c.Results[i]))
	for k, r := range c.Results[i] {
		if objectives[k] = r.Cost.Mean; c.Options.Budget > 0 {
			objectives[k] = r.TestError.Mean
		}
	}
	floats.ArgsortStable(objectives, places)
	return places
}

func (c Comparison) ranking(i int) report.Table {
	table := report.Table{Title: fmt.Sprintf("Cost, queries and mistakes per row of data, at Δ = %g:", c.Deltas[i])}
	if c.Options.Budget > 0 {
		table.Title = fmt.Sprintf("Final error within a budget of %g labels per row, with the cost per row at Δ = %g:", c.Options.Budget, c.Deltas[i])
	}
	for rank, k := range c.ranks(i) {
		r := c.Results[i][k]
		var names []string
		var row []report.Value
		add := func(name string, value report.Value) { names, row = append(names, name), append(row, value) }
		withError := func(e *stream.Estimate) report.Value { return report.WithError(e.Mean, e.SE) }
		cost, excess := withError(&r.Cost), report.Value{}
		if rank > 0 {
			excess = excessCell(r.Excess)
		}
		add("policy", report.Text(r.Method.Name))
		if c.Options.Budget > 0 {
			add("test error", withError(r.TestError))
			add("excess", excess)
			add("cost", cost)
		} else {
			add("cost", cost)
			if add("excess", excess); c.tested() {
				add("test error", withError(r.TestError))
			}
		}
		if c.Forecasts != nil {
			add("forecast", report.Digits(c.forecastOf(i, k).Cost(), 3))
			add("off by", percentCell(c.forecastError(i, k)))
		}
		add("queries", report.Noisy(r.Queries.Mean, r.Queries.SE))
		add("mistakes", report.Noisy(r.Mistakes.Mean, r.Mistakes.SE))
		add("final q", finalNorm2(r.Norm2))
		table.Columns = names
		table.Add(row...)
	}
	return table
}

func percentCell(share float64) report.Value {
	if math.IsNaN(share) {
		return report.Value{}
	}
	return report.Number(share).Shown(fmt.Sprintf("%+d%%", int(math.Round(100*share))))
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

func (c Comparison) timing(i int) report.Table {
	table := report.Table{
		Title:   "The time t by which half of the labels were bought, and half of the mistakes made:",
		Columns: []string{"policy", "queries", "mistakes"},
	}
	for _, k := range c.ranks(i) {
		r := c.Results[i][k]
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
