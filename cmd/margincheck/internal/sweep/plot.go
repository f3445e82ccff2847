package sweep

import (
	"cmp"
	"slices"
	"strings"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/chart"
	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
)

// CheckPlot reports a file that does not say what to draw.
func (f *File) CheckPlot() error {
	if f.Plot == nil || f.Plot.X == "" || f.Plot.Y == nil {
		return f.Errorf(0, "--plot needs a [plot] table that names the columns x and y")
	}
	return nil
}

// Figure draws the merged table: a panel for each y, and a curve for each value of the by columns.
func (f *File) Figure(table report.Table) (chart.Figure, error) {
	p := f.Plot
	for _, name := range slices.Concat([]string{p.X}, p.Y, p.By) {
		if !slices.Contains(table.Columns, name) {
			return chart.Figure{}, f.Errorf(0, "[plot] names the column %q, and the columns are %s", name, list(table.Columns))
		}
	}
	cell := func(row []report.Value, name string) report.Value { return row[slices.Index(table.Columns, name)] }
	rows := slices.SortedStableFunc(slices.Values(table.Rows), func(a, b []report.Value) int {
		return cmp.Compare(cell(a, p.X).Float(), cell(b, p.X).Float())
	})
	figure := chart.Figure{Title: p.Title}
	for _, y := range p.Y {
		panel := chart.Panel{XLabel: p.X, YLabel: y, LogX: p.LogX, LogY: p.LogY}
		curves := map[string]int{}
		for _, row := range rows {
			var parts []string
			for _, name := range p.By {
				parts = append(parts, name+" = "+cell(row, name).String())
			}
			name := strings.Join(parts, ", ")
			if _, known := curves[name]; !known {
				curves[name] = len(panel.Series)
				panel.Series = append(panel.Series, chart.Series{Name: name, Style: chart.LinePoints, Color: len(panel.Series)})
			}
			s := &panel.Series[curves[name]]
			s.X, s.Y = append(s.X, cell(row, p.X).Float()), append(s.Y, cell(row, y).Float())
		}
		figure.Panels = append(figure.Panels, panel)
	}
	return figure, nil
}
