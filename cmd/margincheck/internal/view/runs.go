package view

import (
	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
	"github.com/margincheck/margincheck/model"
)

// RunTable returns an empty table for [AddRun].
func RunTable(p Problem) report.Table {
	table := report.Table{Columns: []string{"run", "t"}}
	for _, q := range model.Quantities() {
		table.Columns = append(table.Columns, q.String())
	}
	if p.Noise != (model.Noise{}) {
		table.Columns = append(table.Columns, "regret")
	}
	return table
}

// AddRun adds a row for each time of one run. Runs count from 1, as errors name them.
func AddRun(table *report.Table, p Problem, index int, times []float64, run []model.Point) {
	for i, t := range times {
		row := []report.Value{report.Int(index + 1), report.Number(t)}
		for _, q := range model.Quantities() {
			row = append(row, report.Number(run[i].Get(q)))
		}
		if p.Noise != (model.Noise{}) {
			row = append(row, report.Number(regret(p, run[i])))
		}
		table.Add(row...)
	}
}
