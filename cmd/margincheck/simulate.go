package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/view"
	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/timegrid"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/theory"
)

// mostRows keeps a table of runs within about a gigabyte.
const mostRows = 1e6

func simulateCommand() *command {
	c := newCommand(&cobra.Command{
		Use:   "simulate",
		Short: "Run SGD at a finite dimension, and summarise the runs",
		Example: `  margincheck simulate --d 1000 --runs 100
  margincheck simulate --policy myopic-cost --eta 2 --horizon 1e12
  margincheck simulate --rule logistic --policy myopic-cost --plot runs.png`,
		Args: cobra.NoArgs,
	})
	f := addTrajectoryFlags(c)
	o, maxEvents := sim.Options{D: 1000, Runs: 100, AllowStalls: true}, 0
	addEngineFlags(c, &o)
	addFlag(c, "d", whole, &o.D, "dimension")
	addFlag(c, "runs", whole, &o.Runs, "number of independent runs")
	addFlag(c, "max-events", whole, &maxEvents,
		"give a run up as stalled after this many events (default 20 times the expected number, and at least 4e6)")
	eachRun := c.Flags().Bool("each-run", false, "give a row for each run and time, in place of their summary")
	c.addOutputFlags("the runs beside the limit")

	c.prepare = func(ctx context.Context, _ []string) error {
		if err := f.settle(ctx, c); err != nil {
			return err
		}
		if f.Mixture != nil && !c.given("d") {
			o.D = f.Mixture.Dimension(o.D)
		}
		if o.Times, o.MaxEvents = f.times, int64(maxEvents); c.plot != "" {
			o.Times = timegrid.Dense(f.times)
		}
		if rows := float64(o.Runs) * float64(len(f.times)); *eachRun && rows > mostRows {
			return fail.Param("runs", o.Runs, "with --each-run that is %.3g rows, and the limit is %.0e", rows, mostRows)
		}
		_, err := sim.NewPlan(f.Problem, o)
		return f.blame(err)
	}
	c.run = func(ctx context.Context) (*view.Result, error) {
		summary, err := sim.Ensemble(ctx, f.Problem, o)
		if err != nil {
			return nil, f.blame(err)
		}
		recordPlans(&o, summary.Plan)
		var limit theory.Trajectory
		if c.plot != "" {
			if limit, err = theory.Limit(ctx, f.Problem, o.Times); err != nil {
				c.warn("the plot shows no limit: " + err.Error())
			}
		}
		r := view.Ensemble(f.named(), o, summary, f.times, limit.Points)
		if *eachRun { // The same runs again, since a summary keeps none.
			r.View, r.Rows = nil, view.RunTable(f.named())
			err = sim.Each(ctx, f.Problem, o, func(index int, run []model.Point) error {
				view.AddRun(&r.Rows, f.named(), index, f.times, timegrid.Pick(run, o.Times, f.times))
				return nil
			})
		}
		return r, err
	}
	return c
}
