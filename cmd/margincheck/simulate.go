package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/view"
	"github.com/margincheck/margincheck/internal/num/timegrid"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/theory"
)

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
	c.addOutputFlags("the runs beside the limit")

	c.prepare = func(ctx context.Context, _ []string) error {
		if err := f.settle(ctx, c); err != nil {
			return err
		}
		if o.Times, o.MaxEvents = f.times, int64(maxEvents); c.plot != "" {
			o.Times = timegrid.Dense(f.times)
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
		return view.Ensemble(f.named(), o, summary, f.times, limit.Points), nil
	}
	return c
}
