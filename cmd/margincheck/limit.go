package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/view"
	"github.com/margincheck/margincheck/model"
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
		limit, failure := solver.Limit(ctx, f.Problem, f.times)
		if len(limit.Points) == 0 {
			return nil, failure
		}
		times := f.times[:len(limit.Points)] // A divergence leaves the rows before it.
		var smooth []model.Point             // Solved apart, so that a plot changes no digit of the table.
		if c.drawn() {
			var err error
			smooth, err = theory.Curve(ctx, f.Problem, curveTimes(f.Problem, f.times))
			if err != nil && !errors.Is(err, model.ErrDiverged) {
				return nil, err
			}
		}
		return view.Limit(f.named(), times, limit, smooth), failure
	}
	return c
}
