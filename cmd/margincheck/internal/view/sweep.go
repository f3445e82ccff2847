package view

import (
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
