package view

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/chart"
	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory"
	"github.com/margincheck/margincheck/verify"
)

// Convergence shows the study of a problem.
func Convergence(p Problem, study verify.Study) *Result {
	heading := fmt.Sprintf("%s at each d: %s", Plural(study.Rows[0].Runs, "run"), p)
	if study.Extrapolated() {
		heading = fmt.Sprintf("This policy has no ODE, so its limit is extrapolated from runs: %s", p)
	}
	r := Study(heading, study)
	if cost := study.Order(model.Cost.String()); p.Noise != (model.Noise{}) && !study.Extrapolated() {
		rate := theory.BayesRate(p.Delta, p.Noise)
		regret := report.WithError(cost.Extrapolated-rate*cost.T, cost.ExtrapolatedSE)
		r.Notes = slices.Insert(r.Notes, len(r.Notes)-1, fmt.Sprintf(
			"The regret is the cost less %.6g t, the least that this noise allows. "+
				"At t = %g its limit is %.6g, and the runs extrapolate to %s.",
			rate, cost.T, cost.Limit-rate*cost.T, regret))
	}
	return r
}

// Study shows any study.
func Study(heading string, study verify.Study) *Result {
	r := &Result{Warnings: study.Warnings, Verdict: study.Verdict}
	r.Heading, r.View, r.Extra = heading, ConvergenceTables(study), studyFields(study)
	r.Rows = rowTable(study, study.Orders)
	r.Figure = func() (chart.Figure, error) { return convergenceFigure(heading, study), nil }
	if study.Plans != nil {
		engine, kernel := simulators(study)
		r.Aside = fmt.Sprintf("Simulated with the %s engine, %s kernel.", engine, kernel)
	}
	shown := shownTimes(study)
	for _, o := range slices.Concat(shown...) {
		if o.Note != "" {
			r.Notes = append(r.Notes, fmt.Sprintf("%s at t = %g: %s: %s.", o.Name, o.T, o.Verdict, o.Note))
		}
	}
	if all := len(ordersByTime(study)); len(shown) < all {
		r.Notes = append(r.Notes, fmt.Sprintf("All %d times were judged. JSON and CSV hold those not shown here.", all))
	}
	r.Notes = append(r.Notes, "Verdict: "+study.Summary())
	return r
}

// studyFields returns the JSON of a study, without its rows.
func studyFields(study verify.Study) (fields report.Fields) {
	var latest report.Fields
	orders := orderTable(study, study.Orders).Objects()
	for i, o := range study.Orders {
		if o.T == study.Order(o.Name).T {
			latest.Set(o.Name, orders[i])
		}
	}
	fields.Set("verdict", study.Verdict)
	fields.Set("resolution_reached", study.Reached())
	if study.Plans != nil {
		engine, kernel := simulators(study)
		fields.Set("engine", engine)
		fields.Set("kernel", kernel)
	}
	fields.Set("orders", latest)
	fields.Set("orders_by_time", orders)
	return fields
}

// simulators names the engines and the kernels that ran.
func simulators(study verify.Study) (engine, kernel string) {
	var engines, kernels []string
	for _, plan := range study.Plans {
		engines, kernels = append(engines, string(plan.Engine)), append(kernels, plan.Kernel)
	}
	return strings.Join(Distinct(engines), "+"), strings.Join(Distinct(kernels), "+")
}

func ordersByTime(study verify.Study) [][]verify.Order {
	return groupBy(study.Orders, func(o verify.Order) float64 { return o.T })
}

// shownTimes returns the orders that people see, by time. Of many times it keeps only the last, and the
// first that has the worst verdict.
func shownTimes(study verify.Study) [][]verify.Order {
	const most = 12
	groups := ordersByTime(study)
	if len(groups) <= most {
		return groups
	}
	last := len(groups) - 1
	worst := slices.IndexFunc(groups[:last], func(orders []verify.Order) bool {
		return slices.ContainsFunc(orders, func(o verify.Order) bool { return o.Verdict == study.Verdict })
	})
	if worst < 0 || study.Verdict == verify.Pass {
		return groups[last:]
	}
	return [][]verify.Order{groups[worst], groups[last]}
}

// rowsByOrder returns a function that gives the rows which an order sums up.
func rowsByOrder(study verify.Study) func(verify.Order) []verify.Row {
	type key struct {
		name string
		t    float64
	}
	rows := map[key][]verify.Row{}
	for _, r := range study.Rows {
		rows[key{r.Name, r.T}] = append(rows[key{r.Name, r.T}], r)
	}
	return func(o verify.Order) []verify.Row { return rows[key{o.Name, o.T}] }
}

// ConvergenceTables returns, for each time, the table by dimension and the summary under it.
func ConvergenceTables(study verify.Study) (tables []report.Table) {
	for i, orders := range shownTimes(study) {
		rows := rowTable(study, orders)
		rows.Title = fmt.Sprintf("At t = %s.", report.Number(orders[0].T))
		if i == 0 {
			rows.Title += legend(rows.ForPeople().Columns)
		}
		tables = append(tables, rows, orderTable(study, orders))
	}
	return tables
}

// legend explains the headings that need it.
func legend(heads []string) string {
	text := " Brackets hold the standard error of the last digit, and sd is the standard deviation of a run."
	if slices.Contains(heads, "bias") {
		text += " The bias is the mean less the limit, and rms is a run's root-mean-square distance from the limit."
	}
	if slices.Contains(heads, "pred. sd") {
		text += " The theory predicts the columns marked pred."
	}
	return text
}

func rowTable(study verify.Study, orders []verify.Order) (t report.Table) {
	has := func(test func(verify.Row) bool) bool { return slices.ContainsFunc(study.Rows, test) }
	unequal := has(func(r verify.Row) bool { return r.Runs != study.Rows[0].Runs })
	hasSD := has(func(r verify.Row) bool { return !math.IsNaN(r.PredictedSD) })
	hasBias := has(func(r verify.Row) bool { return !math.IsNaN(r.PredictedBias) })
	hasLimit := !study.Extrapolated()
	rowsOf := rowsByOrder(study)
	for _, o := range orders {
		for _, r := range rowsOf(o) {
			mean, bias := report.WithError(r.Mean, r.SE), upToNoise(r.Bias, r.SE)
			sd, rms := upToNoise(r.SD, r.SDError), upToNoise(r.RMS, r.RMSError)
			if o.Exact { // What is left is rounding.
				mean = mean.Shown(report.Number(r.Limit).String())
				bias, sd, rms = bias.Shown("0"), sd.Shown("0"), rms.Shown("0")
			}
			row := t.Row()
			row.Show("quantity", report.Text(r.Name))
			row.Add("d", report.Int(r.D))
			row.Data("t", r.T)
			row.Data("quantity", r.Name)
			addIf(hasLimit && !hasBias, row, "limit", "", report.Digits(r.Limit, 5)) // The summary has it too.
			row.Add("mean", mean)
			row.Data("se", r.SE)
			addIf(hasLimit, row, "bias", "", bias)
			if hasBias {
				row.Show("pred. bias", upToNoise(r.PredictedBias, r.SE))
			}
			row.Add("sd", sd)
			if hasSD {
				row.Show("pred. sd", report.Digits(r.PredictedSD, 3))
			}
			addIf(hasLimit, row, "rms", "", rms)
			row.Data("predicted_sd", r.PredictedSD)
			row.Data("predicted_bias", r.PredictedBias)
			addIf(unequal, row, "runs", "", report.Int(r.Runs))
		}
	}
	return t
}

// upToNoise shows three digits, or fewer if the rest are noise.
func upToNoise(x, se float64) report.Value {
	if !(se > 1e-3*math.Abs(x)) {
		return report.Digits(x, 3)
	}
	return report.Noisy(x, se)
}

// fromTo shows an interval to people, down to the first digit of a quarter of its width.
func fromTo(low, high, leastError float64) report.Value {
	if math.IsNaN(low) {
		return report.Value{}
	}
	se := max((high-low)/4, leastError)
	return report.Value{}.Shown(fmt.Sprintf("%s to %s", report.Noisy(low, se), report.Noisy(high, se)))
}

func orderTable(study verify.Study, orders []verify.Order) (t report.Table) {
	const leastSlopeError = 1e-3
	hasLimit, slopeHead := !study.Extrapolated(), "slope of rms"
	if !hasLimit {
		slopeHead = "slope of sd"
	}
	for _, o := range orders {
		slope := report.Noisy(o.Slope, max((o.High-o.Low)/4, leastSlopeError))
		if o.Exact {
			slope = slope.Shown("exact")
		}
		row := t.Row()
		row.Data("t", o.T)
		row.Add("quantity", report.Text(o.Name))
		row.AddAs("slope", slopeHead, slope)
		row.Show("95% interval", fromTo(o.Low, o.High, leastSlopeError))
		row.Data("low", o.Low)
		row.Data("high", o.High)
		row.Data("exact", o.Exact)
		addIf(hasLimit, row, "limit", "", report.Number(o.Limit))
		row.Add("extrapolated", report.WithError(o.Extrapolated, o.ExtrapolatedSE))
		if !hasLimit {
			row.Show("its 95% interval", fromTo(o.ExtrapolatedLow, o.ExtrapolatedHigh, 0))
		}
		row.Data("extrapolated_se", o.ExtrapolatedSE)
		row.Data("extrapolated_low", o.ExtrapolatedLow)
		row.Data("extrapolated_high", o.ExtrapolatedHigh)
		row.Data("resolution_reached", o.Reached)
		row.Add("verdict", report.Text(string(o.Verdict)))
		row.Data("note", o.Note)
	}
	return t
}
