package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/view"
	"github.com/margincheck/margincheck/internal/num/timegrid"
	"github.com/margincheck/margincheck/theory"
)

func limitCommand() *command {
	c := newCommand(&cobra.Command{
		Use:   "limit",
		Short: "Solve the ODE that SGD follows as d → ∞",
		Example: `  margincheck limit --policy band:0.5,1.5 --horizon 30
  margincheck limit --policy myopic-cost --eta 2 --horizon 1e12 --plot limit.svg`,
		Args: cobra.NoArgs,
	})
	f := addTrajectoryFlags(c)
	c.needsODE()
	c.addOutputFlags("each quantity against time")

	c.prepare = func(ctx context.Context, _ []string) error { return f.settle(ctx, c) }
	c.run = func(ctx context.Context) (*view.Result, error) {
		solver := theory.Options{Progress: c.progress}
		limit, err := solver.Limit(ctx, f.Problem, f.times)
		var smooth theory.Trajectory // Solved apart, so that a plot changes no digit of the table.
		if err == nil && c.plot != "" {
			smooth, err = solver.Limit(ctx, f.Problem, timegrid.Dense(f.times))
		}
		if err != nil {
			return nil, err
		}
		return view.Limit(f.named(), f.times, limit, smooth.Points), nil
	}
	return c
}
