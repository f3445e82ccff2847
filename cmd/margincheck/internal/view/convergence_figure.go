package view

import (
	"fmt"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/chart"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/verify"
)

// ConvergenceFigure draws the distance from the limit against d, with a panel for each
// quantity and a colour for each time.
func ConvergenceFigure(title string, study verify.Study) chart.Figure {
	quantities, dims := model.Quantities(), len(study.Plans)
	figure := chart.Figure{Title: title, Panels: make([]chart.Panel, len(quantities))}
	for _, q := range quantities {
		figure.Panels[q] = chart.Panel{
			Title: q.String() + " (exact)", XLabel: "d", YLabel: "rms distance from the limit", LogX: true,
		}
	}
	for i, o := range study.Orders {
		colour := i / len(quantities)
		measured := chart.Series{Name: fmt.Sprintf("SGD at t = %g, ± 2 standard errors", o.T), Style: chart.Points, Color: colour}
		predicted := chart.Series{Name: fmt.Sprintf("predicted spread at t = %g", o.T), Style: chart.Dashed, Color: colour}
		for _, row := range study.Rows[i*dims : (i+1)*dims] {
			if o.Exact {
				row.RMS, row.RMSError = 0, 0
			}
			measured.X, measured.Y = append(measured.X, float64(row.D)), append(measured.Y, row.RMS)
			measured.Low, measured.High = append(measured.Low, row.RMS-2*row.RMSError), append(measured.High, row.RMS+2*row.RMSError)
			predicted.X, predicted.Y = append(predicted.X, float64(row.D)), append(predicted.Y, row.PredictedSD)
		}
		panel := &figure.Panels[o.Quantity]
		panel.Series = append(panel.Series, predicted, measured)
		if !o.Exact {
			panel.Title, panel.LogY = o.Quantity.String(), true
		}
	}
	return figure
}
