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
			row.Add("panel", report.Int(i+1))
			row.Add("title", report.Text(p.Title))
			row.Add("x_label", report.Text(p.XLabel))
			row.Add("y_label", report.Text(p.YLabel))
			row.Add("z_label", report.Text(p.ZLabel))
			row.Add("log_x", report.Bool(p.LogX))
			row.Add("log_y", report.Bool(p.LogY))
			row.Add("name", report.Text(s.Name))
			row.Add("x", numberList(s.X...))
			row.Add("y", numberList(s.Y...))
			row.Add("z", numberList(s.Z...))
			row.Add("low", numberList(s.Low...))
			row.Add("high", numberList(s.High...))
			row.Add("boxes", report.ListOf(s.Boxes, func(b chart.Box) report.Value {
				return numberList(b.Left, b.Right, b.Bottom, b.Top)
			}))
		}
	}
	return curves
}

func numberList(values ...float64) report.Value { return report.ListOf(values, report.Number) }
