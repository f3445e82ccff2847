package view

import (
	"fmt"
	"slices"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/chart"
	"github.com/margincheck/margincheck/verify"
)

// convergenceFigure draws the distance from the limit against d or, with no limit, the
// standard deviation. It has a panel for each quantity and a colour for each time.
func convergenceFigure(title string, study verify.Study) chart.Figure {
	figure := chart.Figure{Title: title}
	var names []string
	behind := rowsByOrder(study)
	for colour, orders := range shownTimes(study) {
		for _, o := range orders {
			if !slices.Contains(names, o.Name) {
				names = append(names, o.Name)
				figure.Panels = append(figure.Panels, chart.Panel{
					Title: o.Name + " (exact)", XLabel: "d", YLabel: "rms distance from the limit", LogX: true,
				})
			}
			panel := &figure.Panels[slices.Index(names, o.Name)]
			curve := func(name string, style chart.Style) chart.Series {
				return chart.Series{Name: fmt.Sprintf(name, o.T), Style: style, Color: colour}
			}
			measured := curve("runs at t = %g, ± 2 standard errors", chart.Points)
			predicted := curve("predicted spread at t = %g", chart.Dashed)
			for _, row := range behind(o) {
				switch {
				case o.Exact:
					row.RMS, row.RMSError = 0, 0
				case study.Extrapolated():
					row.RMS, row.RMSError, panel.YLabel = row.SD, row.SDError, "standard deviation"
				}
				measured.AddWithin(float64(row.D), row.RMS, 2*row.RMSError)
				predicted.Add(float64(row.D), row.PredictedSD)
			}
			panel.Series = append(panel.Series, predicted, measured)
			if !o.Exact {
				panel.Title, panel.LogY = o.Name, true
			}
		}
	}
	return figure
}
