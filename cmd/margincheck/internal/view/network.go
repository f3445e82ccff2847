package view

import (
	"fmt"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
	"github.com/margincheck/margincheck/theory"
)

// addUnits adds a network's order parameters to the JSON of its limit, and says how to read the table.
func addUnits(r *Result, limit theory.Trajectory) {
	var units report.Table
	for i, at := range limit.Units {
		row := units.Row()
		row.Data("t", limit.Points[i].T)
		row.Data("m", at.Overlaps)
		row.Data("gram", at.Gram)
		row.Data("error_estimate", at.Error)
	}
	r.Set("units", units)
	last := limit.Errors[len(limit.Errors)-1]
	r.Notes = append(r.Notes, fmt.Sprintf("For a network, m and q are those of the sum of its units, each weighted by "+
		"its readout. At the last time, the numerical error is about %.1g in the test error and %.1g in the cost.",
		last.Error, last.Cost))
}
