package view

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/chart"
	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/theory"
	"github.com/margincheck/margincheck/verify"
)

// Convergence shows a study: its rows, its orders and its tables for people.
func Convergence(p Problem, runs int, study verify.Study) *Result {
	r := &Result{Warnings: study.Warnings, Verdict: study.Verdict}
	r.Heading = fmt.Sprintf("%s at each d (%s): %s", Plural(runs, "run"), machinery(study.Plans...), p)
	r.Figure = func() (chart.Figure, error) { return convergenceFigure(r.Heading, study), nil }
	r.Rows.Columns = []string{"d", "t", "quantity", "limit", "mean", "se", "bias", "sd", "rms", "predicted_sd"}
	r.View = ConvergenceTables(study)
	for _, row := range study.Rows {
		r.Rows.Add(report.Int(row.D), report.Number(row.T), report.Text(row.Quantity.String()),
			report.Number(row.Limit), report.Number(row.Mean), report.Number(row.SE), report.Number(row.Bias),
			report.Number(row.SD), report.Number(row.RMS), report.Number(row.PredictedSD))
	}
	var atLastTime []report.Field
	for _, o := range study.Orders {
		if o.T == study.Orders[len(study.Orders)-1].T {
			atLastTime = append(atLastTime, report.Field{Name: o.Quantity.String(), Value: orderObject(o)})
		}
		if o.Note != "" {
			r.Notes = append(r.Notes, fmt.Sprintf("%s at t = %g: %s: %s.", o.Quantity, o.T, o.Verdict, o.Note))
		}
	}
	if cost := study.Orders[len(study.Orders)-1]; p.Noise != (model.Noise{}) {
		rate := theory.BayesRate(p.Delta, p.Noise)
		r.Notes = append(r.Notes, fmt.Sprintf("The regret is the cost less %.6g t, the least that this noise allows. At t = %g its limit is %.6g, and the runs extrapolate to %s.",
			rate, cost.T, cost.Limit-rate*cost.T, report.WithError(cost.Extrapolated-rate*cost.T, cost.ExtrapolatedSE)))
	}
	r.Notes = append(r.Notes, "Verdict: "+string(study.Verdict))
	r.Extra = slices.Concat([]report.Field{{Name: "verdict", Value: report.Text(string(study.Verdict))}}, machineryFields(study.Plans...),
		[]report.Field{{Name: "orders", Value: report.Object(atLastTime...)}, {Name: "orders_by_time", Value: report.ListOf(study.Orders, orderObject)}})
	return r
}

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

// machineryFields name the engines and the kernels that ran.
func machineryFields(plans ...sim.Plan) []report.Field {
	var engines, kernels []string
	for _, plan := range plans {
		engines, kernels = append(engines, string(plan.Engine)), append(kernels, plan.Kernel)
	}
	return []report.Field{
		{Name: "engine", Value: report.Text(strings.Join(Distinct(engines), "+"))},
		{Name: "kernel", Value: report.Text(strings.Join(Distinct(kernels), "+"))},
	}
}

func machinery(plans ...sim.Plan) string {
	fields := machineryFields(plans...)
	return fmt.Sprintf("%s engine, %s kernel", fields[0].Value, fields[1].Value)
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

// convergenceFigure draws the distance from the limit against d, with a panel for each
// quantity and a colour for each time.
func convergenceFigure(title string, study verify.Study) chart.Figure {
	quantities, dims := model.Quantities(), len(study.Plans)
	figure := chart.Figure{Title: title, Panels: make([]chart.Panel, len(quantities))}
	for _, q := range quantities {
		figure.Panels[q] = chart.Panel{
			Title: q.String() + " (exact)", XLabel: "d", YLabel: "rms distance from the limit", LogX: true,
		}
	}
	colour := -1
	for i, o := range study.Orders {
		if o.Quantity == study.Orders[0].Quantity {
			colour++
		}
		measured := chart.Series{Name: fmt.Sprintf("SGD at t = %g, ± 2 standard errors", o.T), Style: chart.Points, Color: colour}
		predicted := chart.Series{Name: fmt.Sprintf("predicted spread at t = %g", o.T), Style: chart.Dashed, Color: colour}
		for _, row := range study.Rows[i*dims : (i+1)*dims] {
			if o.Exact {
				row.RMS, row.RMSError = 0, 0
			}
			measured.Add(float64(row.D), row.RMS)
			measured.Low, measured.High = append(measured.Low, row.RMS-2*row.RMSError), append(measured.High, row.RMS+2*row.RMSError)
			predicted.Add(float64(row.D), row.PredictedSD)
		}
		panel := &figure.Panels[o.Quantity]
		panel.Series = append(panel.Series, predicted, measured)
		if !o.Exact {
			panel.Title, panel.LogY = o.Quantity.String(), true
		}
	}
	figure.Panels = slices.DeleteFunc(figure.Panels, func(p chart.Panel) bool { return p.Series == nil })
	return figure
}
