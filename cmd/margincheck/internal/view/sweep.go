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
		grid.Set(s.Name, report.ListOf(s.Values, sweep.Value.Shown))
	}
	for _, s := range f.Flags {
		flags.Set(s.Name, s.Values[0].Shown())
	}
	r := &Result{Warnings: m.Problems, Verdict: m.Verdict}
	r.Command, r.Rows = "sweep", m.Table
	r.Params.Set("command", f.Command)
	r.Params.Set("grid", grid)
	r.Params.Set("flags", flags)
	r.Params.Set("version", build.Version)
	r.Params.Set("kernel", build.Kernel)
	if f.Data != "" {
		r.Params.Set("file", f.Data)
	}
	r.Set("cells", m.Cells)
	r.Figure = func() (chart.Figure, error) { return sweepFigure(f, m.Table) }
	return r
}
