package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/view"
	"github.com/margincheck/margincheck/internal/curve"
	"github.com/margincheck/margincheck/theory"
)

func limitCommand() *command {
	c := newCommand(&cobra.Command{
		Use:   "limit",
		Short: "Solve the ODE that SGD follows as d → ∞",
		Example: `  margincheck limit --policy band:0.5,1.5 --horizon 30
  margincheck limit --d 50 --times 1,10
  margincheck limit --policy myopic-cost --eta 2 --horizon 1e12 --plot limit.svg`,
	})
	f := addTrajectoryFlags(c)
	var d int
	addFlag(c, "d", atLeast(2), &d, "also predict the mean and the standard deviation of runs in this dimension")
	c.needsODE()
	c.addOutputFlags("each quantity against time")

	c.prepare = func(ctx context.Context, _ []string) error {
		c.omitUnlessGiven("d")
		return f.resolve(ctx, c)
	}
	c.run = func(ctx context.Context) (*view.Result, error) {
		solver := theory.Options{Progress: c.progress}
		limit, failure := solver.Limit(ctx, f.Problem, f.times)
		if len(limit.Points) == 0 {
			return nil, failure
		}
		times := f.times[:len(limit.Points)] // A divergence leaves the rows before it.
		solution, smooth := view.Solution{Limit: limit, D: d}, view.Solution{D: d}
		var err error
		if d > 0 {
			solution.AtD, err = solver.AtDimension(ctx, f.Problem, d, times)
		}
		if err == nil && c.drawn() { // Solved apart, so that a plot changes no digit of the table.
			dense := curve.Times(f.Problem, times)
			smooth.Limit.Points, err = theory.Curve(ctx, f.Problem, dense)
			if err == nil && d > 0 {
				smooth.AtD, err = solver.AtDimension(ctx, f.Problem, d, dense)
			}
		}
		if err != nil {
			return nil, err
		}
		return view.Limit(f.named(), solution, smooth), failure
	}
	return c
}
