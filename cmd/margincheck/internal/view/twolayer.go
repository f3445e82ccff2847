package view

import (
	"fmt"

	"github.com/margincheck/margincheck/internal/twolayer/study"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
	"github.com/margincheck/margincheck/internal/num/stats"
)

// TwoLayerReport tabulates the study.
func TwoLayerReport(s study.Study) report.Report {
	names := []string{"myopic_cost", "threshold_cost", "overlap", "query_rate"}
	full, view := report.Table{Columns: []string{"delta"}}, report.Table{Columns: append([]string{"delta"}, names...)}
	for _, name := range names {
		full.Columns = append(full.Columns, name, name+"_sd")
	}
	for _, row := range s.Rows {
		exact, shown := []report.Value{report.Number(row.Delta)}, []report.Value{report.Number(row.Delta)}
		for _, m := range []stats.Moments{row.MyopicCost, row.ThresholdCost, row.Overlap, row.QueryRate} {
			exact, shown = append(exact, report.Number(m.Mean()), report.Number(m.SD())), append(shown, withSpread(m))
		}
		full.Add(exact...)
		view.Add(shown...)
	}
	if s.ErrorRate.N() > 1 {
		view.Title = "Mean ± the standard deviation of one network:"
	}
	return report.Report{
		Rows: full, View: []report.Table{view},
		Extra: []report.Field{
			{Name: "error", Value: report.Number(s.ErrorRate.Mean())},
			{Name: "error_sd", Value: report.Number(s.ErrorRate.SD())},
		},
		Notes: []string{fmt.Sprintf("The error is %s. Costs are per sample, and threshold_cost is that of the best "+
			"threshold on |f|. The overlap is the intersection over union of the myopic region and the threshold "+
			"region with the same query rate.", withSpread(s.ErrorRate))},
	}
}

func withSpread(m stats.Moments) report.Value {
	if !(m.SD() > 1e-12*m.Mean()) { // One network, or no spread but rounding.
		return report.Digits(m.Mean(), 3)
	}
	return report.Number(m.Mean()).Shown(fmt.Sprintf("%s ± %s", report.Noisy(m.Mean(), m.SD()), report.Digits(m.SD(), 1)))
}
