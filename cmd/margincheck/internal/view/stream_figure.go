package view

import (
	"fmt"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/chart"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim/stream"
)

// Figure draws the cumulative cost, queries and mistakes, with a row of panels for each price.
func (c Comparison) Figure(title string) chart.Figure {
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
				series.X, series.Y = along(r.Curve, timeOf), along(r.Curve, quantity.value)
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
		series.Color, series.Style = chart.Black, chart.Dashed
	}
	return series
}
