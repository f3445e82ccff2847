package view

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/chart"
	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
	"github.com/margincheck/margincheck/cmd/margincheck/internal/sweep"
)

// Sweep shows the merged sweep with its parameters. It names no folder, so
// that a sweep gives the same bytes wherever it ran.
func Sweep(f *sweep.File, build sweep.Build, m sweep.Merged) *Result {
	var grid, flags report.Fields
	for _, s := range f.Grid {
		grid = append(grid, report.Field{Name: s.Name, Value: report.ListOf(s.Values, sweep.Value.Shown)})
	}
	for _, s := range f.Flags {
		flags = append(flags, report.Field{Name: s.Name, Value: s.Values[0].Shown()})
	}
	r := &Result{Warnings: m.Problems, Verdict: m.Verdict}
	r.Command, r.Rows = "sweep", m.Table
	r.Params = report.Fields{
		{Name: "command", Value: report.Text(f.Command)},
		{Name: "grid", Value: report.JSON(grid)}, {Name: "flags", Value: report.JSON(flags)},
		{Name: "version", Value: report.Text(build.Version)}, {Name: "kernel", Value: report.Text(build.Kernel)},
	}
	if f.Data != "" {
		r.Params = append(r.Params, report.Field{Name: "file", Value: report.Text(f.Data)})
	}
	r.Set("cells", m.Cells)
	r.Figure = func() (chart.Figure, error) { return sweepFigure(f, m.Table) }
	return r
}

// sweepFigure draws the merged table: a panel for each y, and a curve for each value of the by columns.
func sweepFigure(f *sweep.File, table report.Table) (chart.Figure, error) {
	p := f.Plot
	for _, name := range slices.Concat([]string{p.X}, p.Y.Items(), p.By.Items()) {
		if !slices.Contains(table.Columns, name) {
			return chart.Figure{}, f.Errorf("", "[plot] names the column %q, and the columns are %s", name, strings.Join(table.Columns, ", "))
		}
	}
	cell := func(row []report.Value, name string) report.Value { return row[slices.Index(table.Columns, name)] }
	rows := slices.SortedStableFunc(slices.Values(table.Rows), func(a, b []report.Value) int {
		return cmp.Compare(cell(a, p.X).Float(), cell(b, p.X).Float())
	})
	figure := chart.Figure{Title: p.Title}
	for _, y := range p.Y.Items() {
		panel := chart.Panel{XLabel: p.X, YLabel: y, LogX: p.LogX, LogY: p.LogY}
		errorColumn := strings.TrimPrefix(y+"_se", "mean_")
		hasError := slices.Contains(table.Columns, errorColumn)
		if hasError {
			panel.Title = "± 2 standard errors"
		}
		curves := map[string]int{}
		for _, row := range rows {
			var parts []string
			for _, name := range p.By.Items() {
				parts = append(parts, name+" = "+cell(row, name).String())
			}
			name := strings.Join(parts, ", ")
			if _, known := curves[name]; !known {
				curves[name] = len(panel.Series)
				panel.Series = append(panel.Series, chart.Series{Name: name, Style: chart.LinePoints, Color: len(panel.Series)})
			}
			s := &panel.Series[curves[name]]
			reach := math.NaN()
			if hasError {
				reach = 2 * cell(row, errorColumn).Float()
			}
			s.AddWithin(cell(row, p.X).Float(), cell(row, y).Float(), reach)
		}
		figure.Panels = append(figure.Panels, panel)
	}
	return figure, nil
}
