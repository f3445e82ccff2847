package main

import (
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/chart"
	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
	"github.com/margincheck/margincheck/internal/num/timegrid"
	"github.com/margincheck/margincheck/model"
)

// What limit and simulate share: tables and plots of the quantities against time.

// quantityTable has a row for each time, and a column for each quantity.
func quantityTable(title string, times []float64, cell func(i int, q model.Quantity) report.Value) report.Table {
	table := report.Table{Title: title, Columns: []string{"t"}}
	for _, q := range model.Quantities() {
		table.Columns = append(table.Columns, q.String())
	}
	for i, t := range times {
		row := []report.Value{report.Number(t)}
		for _, q := range model.Quantities() {
			row = append(row, cell(i, q))
		}
		table.Add(row...)
	}
	return table
}

// curve returns one quantity against time.
func curve(points []model.Point, q model.Quantity) (series chart.Series) {
	for _, point := range points {
		series.X, series.Y = append(series.X, point.T), append(series.Y, point.Get(q))
	}
	return series
}

// trajectoryFigure has a panel for each quantity.
func trajectoryFigure(title string, horizon float64, series func(q model.Quantity) []chart.Series) chart.Figure {
	figure := chart.Figure{Title: title}
	for _, q := range model.Quantities() {
		panel := chart.Panel{XLabel: "t", YLabel: q.String(), LogX: timegrid.Logarithmic(horizon), Series: series(q)}
		// Over many decades a power law needs a log scale, and a logarithm a linear one.
		if y := panel.Series[0].Y; panel.LogX {
			middle, last := y[len(y)/2], y[len(y)-1]
			panel.LogY = q == model.Error || middle > 0 && last > 5*middle
		}
		if panel.LogY && q == model.Mistakes {
			hideFirstMistakes(panel.Series)
		}
		figure.Panels = append(figure.Panels, panel)
	}
	return figure
}

// hideFirstMistakes keeps a count that starts as exp(−1/t²) from filling a logarithmic axis.
func hideFirstMistakes(series []chart.Series) {
	y := series[0].Y
	least := min(1e-3, y[len(y)/2])
	for _, s := range series {
		for i := range s.Y {
			if s.Y[i] < least {
				s.X[i] = math.NaN()
			}
		}
	}
}

// warnOfGrowth speaks up when Adatron's norm is running away but is still finite.
func warnOfGrowth(cmd *cobra.Command, p model.Problem, last model.Point) {
	if _, adatron := p.Rule.(model.Adatron); adatron && last.Norm2 > 1000*p.Q0 {
		warn(cmd, fmt.Sprintf("q is diverging: it has grown to %.3g, as it does for Adatron with η > 2", last.Norm2))
	}
}
