package view

import (
	"github.com/margincheck/margincheck/cmd/margincheck/internal/chart"
	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
)

// Curves returns a row for each series of a figure, with all its points, so that it can be drawn again.
func Curves(f chart.Figure) (curves report.Table) {
	for i, p := range f.Panels {
		for _, s := range p.Series {
			row := curves.Row()
			row.Data("panel", i+1)
			row.Data("title", p.Title)
			row.Data("x_label", p.XLabel)
			row.Data("y_label", p.YLabel)
			row.Data("z_label", p.ZLabel)
			row.Data("log_x", p.LogX)
			row.Data("log_y", p.LogY)
			row.Data("name", s.Name)
			row.Data("x", numberList(s.X...))
			row.Data("y", numberList(s.Y...))
			row.Data("z", numberList(s.Z...))
			row.Data("low", numberList(s.Low...))
			row.Data("high", numberList(s.High...))
			row.Data("boxes", report.ListOf(s.Boxes, func(b chart.Box) report.Value {
				return numberList(b.Left, b.Right, b.Bottom, b.Top)
			}))
		}
	}
	return curves
}

func numberList(values ...float64) report.Value { return report.ListOf(values, report.Number) }
