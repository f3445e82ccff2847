package view

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/verify"
)

// ConvergenceReport returns the study's rows, its orders and its view for people.
func ConvergenceReport(study verify.Study) report.Report {
	r := report.Report{
		Rows: report.Table{Columns: []string{"d", "t", "quantity", "limit", "mean", "se", "bias", "sd", "rms", "predicted_sd"}},
		View: ConvergenceTables(study),
	}
	for _, row := range study.Rows {
		r.Rows.Add(report.Int(row.D), report.Number(row.T), report.Text(row.Quantity.String()),
			report.Number(row.Limit), report.Number(row.Mean), report.Number(row.SE), report.Number(row.Bias),
			report.Number(row.SD), report.Number(row.RMS), report.Number(row.PredictedSD))
	}
	var atLastTime []report.Field
	for _, o := range study.Orders {
		if o.T == lastTime(study) {
			atLastTime = append(atLastTime, report.Field{Name: o.Quantity.String(), Value: orderObject(o)})
		}
		if o.Note != "" {
			r.Notes = append(r.Notes, fmt.Sprintf("%s at t = %g: %s: %s.", o.Quantity, o.T, o.Verdict, o.Note))
		}
	}
	r.Notes = append(r.Notes, "Verdict: "+string(study.Verdict))
	r.Extra = []report.Field{
		{Name: "verdict", Value: report.Text(string(study.Verdict))},
		{Name: "engine", Value: report.Text(engines(study))},
		{Name: "kernel", Value: report.Text(kernels(study))},
		{Name: "orders", Value: report.Object(atLastTime...)},
		{Name: "orders_by_time", Value: report.ListOf(study.Orders, orderObject)},
	}
	return r
}

func lastTime(study verify.Study) float64 { return study.Orders[len(study.Orders)-1].T }

func orderObject(o verify.Order) report.Value {
	return report.Object(
		report.Field{Name: "t", Value: report.Number(o.T)},
		report.Field{Name: "quantity", Value: report.Text(o.Quantity.String())},
		report.Field{Name: "slope", Value: report.Number(o.Slope)},
		report.Field{Name: "low", Value: report.Number(o.Low)},
		report.Field{Name: "high", Value: report.Number(o.High)},
		report.Field{Name: "exact", Value: report.Bool(o.Exact)},
		report.Field{Name: "extrapolated", Value: report.Number(o.Extrapolated)},
		report.Field{Name: "extrapolated_se", Value: report.Number(o.ExtrapolatedSE)},
		report.Field{Name: "verdict", Value: report.Text(string(o.Verdict))},
		report.Field{Name: "note", Value: report.Text(o.Note)},
	)
}

// Machinery names the engines and kernels that ran.
func Machinery(study verify.Study) string {
	return fmt.Sprintf("%s engine, %s kernel", engines(study), kernels(study))
}

func engines(study verify.Study) string {
	return distinct(study.Plans, func(p sim.Plan) string { return string(p.Engine) })
}

func kernels(study verify.Study) string {
	return distinct(study.Plans, func(p sim.Plan) string { return p.Kernel })
}

func distinct(plans []sim.Plan, name func(sim.Plan) string) string {
	var names []string
	for _, plan := range plans {
		if !slices.Contains(names, name(plan)) {
			names = append(names, name(plan))
		}
	}
	return strings.Join(names, "+")
}

// ConvergenceTables returns, for each time, the table by dimension and the summary under it.
func ConvergenceTables(study verify.Study) (tables []report.Table) {
	dims := len(study.Plans)
	for i, o := range study.Orders {
		if i == 0 || o.Quantity <= study.Orders[i-1].Quantity {
			tables = append(tables,
				report.Table{
					Title:   fmt.Sprintf("At t = %s. Brackets hold the standard error of the last digit.", report.Number(o.T)),
					Columns: []string{"quantity", "d", "limit", "mean", "bias", "sd", "predicted", "rms"},
				},
				report.Table{Columns: []string{"quantity", "slope of rms", "95% interval", "limit", "extrapolated", "verdict"}})
		}
		for _, row := range study.Rows[i*dims : (i+1)*dims] {
			if o.Exact { // What is left is rounding.
				row.Mean, row.SE, row.Bias, row.SD, row.RMS = row.Limit, 0, 0, 0, 0
			}
			tables[len(tables)-2].Add(report.Text(o.Quantity.String()), report.Int(row.D), report.Digits(row.Limit, 5),
				report.WithError(row.Mean, row.SE), supported(row.Bias, row.SE),
				supported(row.SD, row.SDError), report.Digits(row.PredictedSD, 3), supported(row.RMS, row.RMSError))
		}
		tables[len(tables)-1].Add(summaryRow(o)...)
	}
	return tables
}

// supported shows the digits that the noise supports, up to three.
func supported(x, se float64) report.Value {
	if !(se > 1e-3*math.Abs(x)) {
		return report.Digits(x, 3)
	}
	return report.Noisy(x, se)
}

func summaryRow(o verify.Order) []report.Value {
	const widthInErrors = 2 * 1.96
	se := max((o.High-o.Low)/widthInErrors, 1e-3)
	slope, interval := report.Noisy(o.Slope, se), report.Value{}
	if o.Exact {
		slope = slope.Shown("exact")
	} else if !math.IsNaN(o.Slope) {
		interval = interval.Shown(fmt.Sprintf("%s to %s", report.Noisy(o.Low, se), report.Noisy(o.High, se)))
	}
	return []report.Value{
		report.Text(o.Quantity.String()), slope, interval, report.Number(o.Limit),
		report.WithError(o.Extrapolated, o.ExtrapolatedSE), report.Text(string(o.Verdict)),
	}
}
