package main

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
	"github.com/margincheck/margincheck/cmd/margincheck/internal/view"
	"github.com/margincheck/margincheck/internal/curve"
	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/timegrid"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/theory"
)

// mostRows keeps a table of runs within about a gigabyte.
const mostRows = 1e6

// figureRuns are enough for the curves of a large ensemble, whose many output times would cost more than its steps.
const figureRuns = 2000

func simulateCommand() *command {
	c := newCommand(&cobra.Command{
		Use:   "simulate",
		Short: "Run SGD at a finite dimension, and summarise the runs",
		Example: `  margincheck simulate --d 1000 --runs 100
  margincheck simulate --policy myopic-cost --eta 2 --horizon 1e12
  margincheck simulate --rule logistic --policy myopic-cost --plot runs.png`,
	})
	f := addTrajectoryFlags(c)
	o, maxEvents := sim.Options{D: 1000, Runs: 100, AllowStalls: true}, 0
	addEngineFlags(c, &o)
	addFlag(c, "d", whole, &o.D, "dimension")
	addFlag(c, "runs", whole, &o.Runs, "number of independent runs")
	addFlag(c, "max-events", whole, &maxEvents,
		"with the event engine, give a run up as stalled after this many samples that it cannot skip "+
			"(default 20 times the expected number, and at least 4e6)")
	eachRun := c.Flags().Bool("each-run", false, "print a row for each run and time, in place of their summary")
	c.addOutputFlags("the runs beside the limit")

	var plan sim.Plan
	c.prepare = func(ctx context.Context, _ []string) (err error) {
		if err := f.resolve(ctx, c); err != nil {
			return err
		}
		if f.Mixture != nil && !c.given("d") {
			o.D = f.Mixture.Dimension(o.D)
		}
		o.Times, o.MaxEvents = f.times, int64(maxEvents)
		if rows := float64(o.Runs) * float64(len(f.times)); *eachRun && rows > mostRows {
			return fail.Param("runs", o.Runs, "with --each-run that is %.3g rows; the limit is %.0e", rows, mostRows)
		}
		plan, err = sim.NewPlan(f.Problem, o)
		return f.withTimeFlag(err)
	}
	c.run = func(ctx context.Context) (*view.Result, error) {
		e, ended := simulate(ctx, c, f.Problem, o, plan)
		if len(e.Times) == 0 {
			return nil, f.withTimeFlag(ended)
		}
		recordPlans(&o, e.Summary.Plan)
		r := view.Ensemble(f.named(), e)
		if *eachRun { // The same runs again, since a summary keeps none.
			again := o
			again.Times = e.Times
			again.Engine, again.MaxEvents = e.Summary.Plan.Engine, e.Summary.Plan.MaxEvents
			r.View, r.Rows = nil, report.Table{}
			err := sim.Each(ctx, f.Problem, again, func(index int, run []model.Point) error {
				view.AddRun(&r.Rows, f.named(), e, index, run)
				return nil
			})
			if err != nil {
				return nil, err
			}
		}
		return r, f.withTimeFlag(ended)
	}
	return c
}

// simulate runs the ensemble, at more times if it is drawn. After a divergence it returns the times before it.
func simulate(ctx context.Context, c *command, p model.Problem, o sim.Options, plan sim.Plan) (view.Simulation, error) {
	dense := o
	dense.Times = curve.Times(p, o.Times)
	if o.Runs > 10*figureRuns {
		dense.Runs = figureRuns
	}
	// Under flips the event engine draws at each output time, so more of those would change the table.
	apart := dense.Runs < o.Runs || plan.Engine == sim.Event && p.Noise.Flip > 0
	first := o
	if c.drawn() && !apart {
		first = dense
	}
	summary, ended := sim.Ensemble(ctx, p, first)
	e := view.Simulation{D: o.D, Runs: o.Runs, Summary: summary, Curves: summary, Drawn: dense.Runs}
	reached := first.Times[:len(summary.Mean)]
	for _, t := range o.Times {
		if slices.Contains(reached, t) {
			e.Times = append(e.Times, t)
		}
	}
	if len(e.Times) == 0 || !c.drawn() {
		return e, ended
	}
	pick := func(points []model.Point) []model.Point { return timegrid.Pick(points, reached, e.Times) }
	e.Summary.Mean, e.Summary.SD, e.Summary.SE = pick(summary.Mean), pick(summary.SD), pick(summary.SE)
	e.Summary.Stalled = timegrid.Pick(summary.Stalled, reached, e.Times)
	if apart {
		curves, err := sim.Ensemble(ctx, p, dense)
		if len(curves.Mean) == 0 {
			return view.Simulation{}, err
		}
		e.Curves = curves
	}
	limit, err := theory.Curve(ctx, p, dense.Times[:len(e.Curves.Mean)])
	if err != nil && c.plot != "" {
		c.warn("the plot shows no limit: " + err.Error())
	}
	e.Limit = limit
	return e, ended
}
