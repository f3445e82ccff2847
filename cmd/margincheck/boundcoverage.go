package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/view"
	"github.com/margincheck/margincheck/internal/study/coverage"
)

func boundCoverageCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "coverage",
		Short: "Measure the coverage and looseness of the bounds on students of SGD",
		Example: `  margincheck bound coverage
  margincheck bound coverage --policy all --horizon 100 --dims 10,100 --n 50,5000 --flip 0.1`,
		Args: cobra.NoArgs,
	}
	setting, engine, output := addProblemFlags(cmd), addEngineFlags(cmd), addOutputFlags(cmd, "")
	o := coverage.Options{Dims: []int{10, 100, 1000}, Sizes: []int{100, 1000, 10000}, Tail: 0.05}
	horizon, runs := 10.0, 2000
	addHorizonFlag(cmd, &horizon)
	addFlag(cmd, "dims", listOf(whole), &o.Dims, "dimensions D1,D2,…")
	addFlag(cmd, "n", listOf(whole), &o.Sizes, "sizes N1,N2,… of the test sets")
	addFlag(cmd, "tail", number, &o.Tail, "probability δ that a bound may fail")
	addFlag(cmd, "flip", number, &o.Flip, "probability that a test label is flipped")
	addFlag(cmd, "runs", whole, &runs, "number of students at each dimension")

	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		if o.Problem, err = setting.problem(cmd, horizon); err != nil {
			return err
		}
		o.Sim = engine.options(runs, []float64{horizon})
		plans, err := o.Plans()
		if err != nil {
			return err
		}
		engine.record(plans...)
		show, clear := progress(cmd)
		rows, err := coverage.Run(cmd.Context(), o, show)
		clear()
		if err != nil {
			return err
		}
		r := view.CoverageReport(o, rows)
		r.Params = params(cmd)
		r.Heading = fmt.Sprintf("%d students at t = %g, each on a fresh test set: %s", runs, horizon, setting)
		return output.emit(cmd, r, nil)
	}
	return cmd
}
