package view

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/chart"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim/stream"
)

// figure draws the cumulative cost, queries and mistakes, and the mistakes against the queries, for each price.
func (c Comparison) figure(title string) chart.Figure {
	const time = "time 𝑡 (rows seen, over 𝑑)"
	total := func(name string) string { return name + " so far, over all rows" }
	figure := chart.Figure{Title: title, Columns: 2}
	if len(c.Deltas) > 1 {
		figure.Columns = 4
	}
	for i, delta := range c.Deltas {
		for _, axes := range []struct {
			title, xLabel, yLabel string
			x, y                  func(stream.Point) float64
		}{
			{"Cumulative cost", time, total("cost"), timeOf, costOf},
			{"Cumulative queries", time, total("queries"), timeOf, queriesOf},
			{"Cumulative mistakes", time, total("mistakes"), timeOf, mistakesOf},
			{"Mistakes against queries", total("queries"), total("mistakes"), queriesOf, mistakesOf},
		} {
			figure.Panels = append(figure.Panels, chart.Panel{
				Title: fmt.Sprintf("%s, Δ = %g", axes.title, delta), XLabel: axes.xLabel, YLabel: axes.yLabel,
				Series: c.curves(i, axes.x, axes.y),
			})
		}
	}
	return figure
}

// curves returns those of the i-th price, then the keys that explain their bands and dashes.
func (c Comparison) curves(i int, x, y func(stream.Point) float64) (all []chart.Series) {
	all = make([]chart.Series, len(c.Results[i]))
	for k, r := range c.Results[i] {
		// One legend serves every price, so it lists each choice. The best get the colours that do not repeat.
		first := c.Results[0][k]
		measured := chart.Series{Name: cmp.Or(c.Labels[k], strings.Join(c.choices(k), " | ")), Color: first.Rank}
		if _, buysAll := first.Method.Policy.(model.All); buysAll {
			measured.Color = chart.Black
		}
		for j, p := range r.Curve {
			measured.AddWithin(x(p), y(p), 2*y(r.CurveSE[j]))
		}
		all[first.Rank] = measured
		if c.Forecasts != nil {
			predicted := chart.Series{Style: chart.Dashed, Color: measured.Color}
			for _, p := range c.Forecasts[i][k].Curve {
				predicted.Add(x(p), y(p))
			}
			all = append(all, predicted)
		}
	}
	if c.Options.Shuffles > 1 && c.StreamRows == 0 {
		all = append(all, chart.Series{Name: "± 2 standard errors", Boxes: []chart.Box{}, Color: chart.Grey})
	}
	if c.Forecasts != nil { // A line of no length, for the legend alone.
		origin := []float64{0, 0}
		all = append(all, reference(chart.Series{Name: "forecast, in its policy's colour", X: origin, Y: origin}))
	}
	return all
}
