package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/chart"
	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
	"github.com/margincheck/margincheck/internal/num/timegrid"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/theory"
)

func simulateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "simulate",
		Short: "Run SGD at a finite dimension, and summarise the runs",
		Example: `  margincheck simulate --d 1000 --runs 100
  margincheck simulate --policy myopic-cost --eta 2 --horizon 1e12
  margincheck simulate --rule logistic --policy myopic-cost --plot runs.png`,
		Args: cobra.NoArgs,
	}
	setting, clock, engine := addProblemFlags(cmd), addTimeFlags(cmd), addEngineFlags(cmd)
	output := addOutputFlags(cmd, "the runs beside the limit")
	d, runs, maxEvents := 1000, 100, 0
	addFlag(cmd, "d", whole, &d, "dimension")
	addFlag(cmd, "runs", whole, &runs, "number of independent runs")
	addFlag(cmd, "max-events", whole, &maxEvents,
		"give a run up as stalled after this many events (default 20 times the expected number, and at least 4e6)")

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		times, err := clock.grid(cmd)
		if err != nil {
			return err
		}
		p, err := setting.problem(cmd, clock.horizon)
		if err != nil {
			return err
		}
		o := engine.options(runs, times)
		o.D, o.MaxEvents, o.AllowStalls = d, int64(maxEvents), true
		if output.plot != "" {
			o.Times = timegrid.Dense(times)
		}
		var clear func()
		o.Progress, clear = progress(cmd)
		summary, err := sim.Ensemble(cmd.Context(), p, o)
		clear()
		if err != nil {
			return clock.blame(err)
		}
		engine.record(summary.Plan)
		warnOfGrowth(cmd, p, summary.Mean[len(o.Times)-1])
		warnOfStalls(cmd, summary, runs)

		r := simulateReport(summary, o, times)
		r.Params = params(cmd, clock.unused())
		r.Heading = fmt.Sprintf("%s at d = %d (%s engine, %s kernel): %s",
			plural(runs, "run"), d, summary.Plan.Engine, summary.Plan.Kernel, setting)
		return output.emit(cmd, r, func() chart.Figure {
			limit, err := theory.Limit(cmd.Context(), p, o.Times)
			if err != nil {
				warn(cmd, "the plot shows no limit: "+err.Error())
			}
			return ensembleFigure(r.Heading, summary, limit.Points, runs)
		})
	}
	return cmd
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func warnOfStalls(cmd *cobra.Command, summary sim.Summary, runs int) {
	if stalled := summary.Stalled[len(summary.Stalled)-1]; stalled > 0 {
		warn(cmd, fmt.Sprintf("%d of %s stalled, each given up after %d events (--max-events); "+
			"from then on the means are those of the other runs", stalled, plural(runs, "run"), summary.Plan.MaxEvents))
	}
}

// simulateReport tabulates the wanted times, which are among those of the ensemble.
func simulateReport(summary sim.Summary, o sim.Options, times []float64) report.Report {
	pick := func(points []model.Point) []model.Point { return timegrid.Pick(points, o.Times, times) }
	mean, sd, se := pick(summary.Mean), pick(summary.SD), pick(summary.SE)
	rows := quantityTable("", times, func(i int, q model.Quantity) report.Value {
		return report.WithError(mean[i].Get(q), se[i].Get(q))
	})
	view := []report.Table{rows}
	if o.Runs > 1 {
		view[0].Title = "Mean, with the standard error of its last digit:"
		view = append(view, quantityTable("Standard deviation of one run:", times, func(i int, q model.Quantity) report.Value {
			return report.Digits(sd[i].Get(q), 2)
		}))
	}

	stalled := timegrid.Pick(summary.Stalled, o.Times, times)
	fraction := func(i int) report.Value { return report.Number(float64(stalled[i]) / float64(o.Runs)) }
	if stalled[len(times)-1] > 0 {
		view = append(view, stallTable(times, stalled, fraction))
	}

	full := report.Table{Columns: []string{"t"}}
	for _, q := range model.Quantities() {
		full.Columns = append(full.Columns, q.String(), q.String()+"_sd", q.String()+"_se")
	}
	full.Columns = append(full.Columns, "stalled")
	for i, t := range times {
		row := []report.Value{report.Number(t)}
		for _, q := range model.Quantities() {
			row = append(row, report.Number(mean[i].Get(q)), report.Number(sd[i].Get(q)), report.Number(se[i].Get(q)))
		}
		full.Add(append(row, fraction(i))...)
	}
	return report.Report{Rows: full, View: view, Extra: []report.Field{
		{Name: "engine", Value: report.Text(string(summary.Plan.Engine))},
		{Name: "kernel", Value: report.Text(summary.Plan.Kernel)},
		{Name: "stalled", Value: fraction(len(times) - 1)},
		{Name: "events", Value: report.Number(summary.Events)},
	}}
}

func stallTable(times []float64, stalled []int, fraction func(i int) report.Value) report.Table {
	table := report.Table{
		Title:   "Stalled runs, which the tables above leave out from these times on:",
		Columns: []string{"t", "stalled", "fraction"},
	}
	for i, t := range times {
		if stalled[i] > 0 {
			table.Add(report.Number(t), report.Int(stalled[i]), fraction(i))
		}
	}
	return table
}

func ensembleFigure(title string, summary sim.Summary, limit []model.Point, runs int) chart.Figure {
	horizon := summary.Mean[len(summary.Mean)-1].T
	return trajectoryFigure(title, horizon, func(q model.Quantity) []chart.Series {
		sgd := curve(summary.Mean, q)
		sgd.Name = "one run of SGD"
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
		ode := curve(limit, q)
		ode.Name, ode.Style, ode.Color = "ODE limit", chart.Dashed, chart.Black
		return []chart.Series{sgd, ode}
	})
}
