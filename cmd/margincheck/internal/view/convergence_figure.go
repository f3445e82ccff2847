package view

import (
	"fmt"
	"math"
	"slices"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/chart"
	"github.com/margincheck/margincheck/verify"
)

// convergenceFigure has a panel for each quantity and a colour for each time. It draws the distance from
// the limit against d or, with no limit, the standard deviation. A predicted bias gets a further panel.
func convergenceFigure(title string, study verify.Study) chart.Figure {
	var distances, biases []chart.Panel
	againstD := func(title string) chart.Panel { return chart.Panel{Title: title, XLabel: "d", LogX: true} }
	rowsOf, hasLimit := rowsByOrder(study), !study.Extrapolated()
	for colour, orders := range shownTimes(study) {
		for _, o := range orders {
			// add draws the measured values of the rows beside the predicted ones.
			add := func(panel *chart.Panel, values func(verify.Row) (value, se, predicted float64)) {
				at := fmt.Sprintf(" at t = %g", o.T)
				runs := chart.Series{Name: "runs" + at + ", ± 2 standard errors", Style: chart.Points, Color: colour}
				theory := chart.Series{Name: "predicted" + at, Style: chart.Dashed, Color: colour}
				for _, row := range rowsOf(o) {
					value, se, predicted := values(row)
					runs.AddWithin(float64(row.D), value, 2*se)
					if !math.IsNaN(predicted) {
						theory.Add(float64(row.D), predicted)
					}
				}
				if theory.X != nil {
					panel.Series = append(panel.Series, theory)
				} else if panel.LogY {
					panel.Series = append(panel.Series, usualSlope(runs))
				}
				panel.Series = append(panel.Series, runs)
			}
			panel := findPanel(&distances, againstD(o.Name))
			panel.YLabel = "rms distance from the limit"
			if o.Exact { // A logarithmic axis has no place for 0, so it is drawn only if every time is exact.
				if panel.Series == nil {
					add(panel, func(verify.Row) (_, _, _ float64) { return 0, 0, math.NaN() })
				}
				continue
			}
			if !panel.LogY {
				panel.LogY, panel.Series = true, nil
			}
			if !hasLimit {
				panel.YLabel = "standard deviation"
				add(panel, func(r verify.Row) (_, _, _ float64) { return r.SD, r.SDError, r.PredictedSD })
				continue
			}
			add(panel, func(r verify.Row) (_, _, _ float64) {
				if math.IsNaN(r.PredictedBias) {
					return r.RMS, r.RMSError, r.PredictedSD
				}
				return r.RMS, r.RMSError, math.Hypot(r.PredictedSD, r.PredictedBias)
			})
			if !math.IsNaN(rowsOf(o)[0].PredictedBias) {
				panel = findPanel(&biases, againstD("bias of "+o.Name))
				panel.YLabel = "mean − limit"
				add(panel, func(r verify.Row) (_, _, _ float64) { return r.Bias, r.SE, r.PredictedBias })
			}
		}
	}
	for i, panel := range distances {
		if !panel.LogY {
			distances[i].Title += " (exact)"
		}
	}
	return chart.Figure{Title: title, Panels: slices.Concat(distances, biases)}
}

// usualSlope returns the line d^(−1/2) through the last of these points.
func usualSlope(points chart.Series) chart.Series {
	line, last := chart.Series{Name: "slope −1/2", Style: chart.Dashed, Color: chart.Grey}, len(points.X)-1
	for _, d := range points.X {
		line.Add(d, points.Y[last]*math.Sqrt(points.X[last]/d))
	}
	return line
}
