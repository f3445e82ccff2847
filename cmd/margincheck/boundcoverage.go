package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/view"
	"github.com/margincheck/margincheck/internal/study/coverage"
	"github.com/margincheck/margincheck/sim"
)

func boundCoverageCommand() *command {
	c := newCommand(&cobra.Command{
		Use:   "coverage",
		Short: "Measure the coverage and looseness of the bounds on students of SGD",
		Example: `  margincheck bound coverage
  margincheck bound coverage --policy all --horizon 100 --dims 10,100 --n 50,5000 --flip 0.1`,
		Args: cobra.NoArgs,
	})
	f, horizon := addProblemFlags(c, "inner:1"), 10.0
	o := coverage.Options{Dims: []int{10, 100, 1000}, Sizes: []int{100, 1000, 10000}, Tail: 0.05, Sim: sim.Options{Runs: 2000}}
	addEngineFlags(c, &o.Sim)
	addHorizonFlag(c, &horizon)
	addFlag(c, "dims", listOf(whole), &o.Dims, "dimensions D1,D2,…")
	addFlag(c, "n", listOf(whole), &o.Sizes, "sizes N1,N2,… of the test sets")
	addFlag(c, "tail", number, &o.Tail, "probability δ that a bound may fail")
	addFlag(c, "flip", number, &o.Flip, "probability that a test label is flipped")
	addFlag(c, "runs", whole, &o.Sim.Runs, "number of students at each dimension")
	c.addOutputFlags("")

	c.prepare = func(ctx context.Context, _ []string) error {
		if err := f.settle(ctx, c, horizon); err != nil {
			return err
		}
		o.Problem, o.Sim.Times, o.Sim.Progress = f.Problem, []float64{horizon}, nil // Progress counts the rows.
		plans, err := o.Plans()
		recordPlans(&o.Sim, plans...)
		return err
	}
	c.run = func(ctx context.Context) (*view.Result, error) {
		rows, err := coverage.Run(ctx, o, c.progress)
		if err != nil {
			return nil, err
		}
		return view.Coverage(f.named(), o, rows), nil
	}
	return c
}
