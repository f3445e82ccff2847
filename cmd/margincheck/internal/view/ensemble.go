package view

import (
	"fmt"
	"strings"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/chart"
	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
)

// Simulation is an ensemble of runs.
type Simulation struct {
	D, Runs int
	Times   []float64
	Summary sim.Summary   // at those times
	Curves  sim.Summary   // at the times of the figure
	Limit   []model.Point // at those too, if there is an ODE
}

// Ensemble tabulates a simulation. The figure draws the limit beside it.
func Ensemble(p Problem, o Simulation) *Result {
	summary, times := o.Summary, o.Times
	mean, sd, se := summary.Mean, summary.SD, summary.SE
	stalled, last := summary.Stalled, len(times)-1
	fraction := func(i int) report.Value { return report.Number(float64(stalled[i]) / float64(o.Runs)) }

	r := &Result{Warnings: divergence(p, mean[last])}
	r.Heading = fmt.Sprintf("%s at d = %d (%s): %s", Plural(o.Runs, "run"), o.D, machinery(summary.Plan), p)
	r.Figure = func() (chart.Figure, error) { return ensembleFigure(r.Heading, o.Curves, o.Limit, o.Runs), nil }
	r.Extra = append(machineryFields(summary.Plan),
		report.Field{Name: "stalled", Value: fraction(last)}, report.Field{Name: "events", Value: report.Number(summary.Events)})
	r.View = []report.Table{quantityTable("", times, func(i int, q model.Quantity) report.Value {
		return report.WithError(mean[i].Get(q), se[i].Get(q))
	})}
	if o.Runs > 1 {
		r.View[0].Title = "Mean, with the standard error of its last digit:"
		r.View = append(r.View, quantityTable("Standard deviation of one run:", times, func(i int, q model.Quantity) report.Value {
			return report.Digits(sd[i].Get(q), 2)
		}))
	}

	r.Rows.Columns = []string{"t"}
	for _, q := range model.Quantities() {
		r.Rows.Columns = append(r.Rows.Columns, q.String(), q.String()+"_sd", q.String()+"_se")
	}
	r.Rows.Columns = append(r.Rows.Columns, "stalled")
	stalls := report.Table{Title: "Stalled runs, which the tables above leave out from these times on:", Columns: []string{"t", "stalled", "fraction"}}
	for i, t := range times {
		row := []report.Value{report.Number(t)}
		for _, q := range model.Quantities() {
			row = append(row, report.Number(mean[i].Get(q)), report.Number(sd[i].Get(q)), report.Number(se[i].Get(q)))
		}
		r.Rows.Add(append(row, fraction(i))...)
		if stalled[i] > 0 {
			stalls.Add(report.Number(t), report.Int(stalled[i]), fraction(i))
		}
	}
	if p.Noise != (model.Noise{}) { // The regret has the spread of the cost.
		r.View[0].Title = strings.TrimSpace(regretNote(r, p) + " " + r.View[0].Title)
		addColumn(&r.View[0], "regret", func(i int) report.Value { return report.WithError(regret(p, mean[i]), se[i].Cost) })
		addColumn(&r.Rows, "regret", func(i int) report.Value { return report.Number(regret(p, mean[i])) })
		addColumn(&r.Rows, "regret_sd", func(i int) report.Value { return report.Number(sd[i].Cost) })
		addColumn(&r.Rows, "regret_se", func(i int) report.Value { return report.Number(se[i].Cost) })
	}
	if stalls.Rows != nil {
		r.View = append(r.View, stalls)
		r.Warnings = append(r.Warnings, fmt.Sprintf("%d of %s stalled, each given up after %d events (--max-events); "+
			"from then on the means are those of the other runs", stalled[last], Plural(o.Runs, "run"), summary.Plan.MaxEvents))
	}
	return r
}

func ensembleFigure(title string, summary sim.Summary, limit []model.Point, runs int) chart.Figure {
	horizon := summary.Mean[len(summary.Mean)-1].T
	return trajectoryFigure(title, horizon, func(q model.Quantity) []chart.Series {
		sgd := curve("one run of SGD", summary.Mean, q)
		if runs > 1 {
			sgd.Name = "SGD: mean ± the standard deviation of a run"
			for i, mean := range sgd.Y {
				sd := summary.SD[i].Get(q)
				sgd.Low, sgd.High = append(sgd.Low, mean-sd), append(sgd.High, mean+sd)
			}
		}
		if stalled := summary.Stalled[len(summary.Stalled)-1]; stalled > 0 {
			sgd.Name += fmt.Sprintf(" (%d of %d stalled, and are left out once given up)", stalled, runs)
		}
		return []chart.Series{sgd, reference(curve("ODE limit", limit, q))}
	})
}
