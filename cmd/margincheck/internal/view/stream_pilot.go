package view

import (
	"fmt"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/chart"
	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
	"github.com/margincheck/margincheck/internal/study/forecast"
	"github.com/margincheck/margincheck/sim/stream"
)

// Pilot shows the results of [forecast.Model.FromPilot], for a stream of c.StreamRows rows.
func Pilot(c Comparison) *Result {
	r := c.describe()
	r.Figure = func() (chart.Figure, error) { return c.figure("Forecast from " + r.Heading), nil }
	title := "Forecast per row of the stream"
	if c.Options.Budget > 0 {
		title = fmt.Sprintf("Forecast within a budget of %g labels per row", c.Options.Budget)
	}
	fill := func(row report.Row, i, k int) {
		result := c.Results[i][k]
		addInterval(row, "forecast", "cost", result.Cost)
		row.Add("queries", report.Digits(result.Queries.Mean, 2))
		row.Add("mistakes", report.Digits(result.Mistakes.Mean, 2))
		addInterval(row, "final_error", "final error", result.TestError)
		row.Data("tuned", result.Tuned)
		row.Data("at_edge", result.AtEdge)
		row.Data("name", c.name(i, k))
	}
	for i, delta := range c.Deltas {
		r.View = append(r.View, c.ranked(i, fill, fmt.Sprintf("%s, at Δ = %g:", title, delta)))
	}
	r.Rows = c.allPrices(fill)
	r.Notes = append(c.labelNotes(), fmt.Sprintf("Nothing here was measured: each number comes from the ODE of a "+
		"Gaussian mixture fitted to the pilot. Brackets hold 95%% intervals. They allow for the model's error, and "+
		"for the luck of the pilot, as judged from %d pairs of its halves. "+
		"The pilot must be a random sample of the stream.", forecast.Halvings))
	return r
}

func addInterval(row report.Row, name, head string, e stream.Estimate) {
	value := report.Digits(e.Mean, 2)
	if e.Low < e.High {
		value = value.Shown(fmt.Sprintf("%s (%s to %s)", value, report.Digits(e.Low, 2), report.Digits(e.High, 2)))
	}
	row.AddAs(name, head, value)
	row.Data(name+"_low", e.Low)
	row.Data(name+"_high", e.High)
}
