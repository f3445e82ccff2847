package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/chart"
	"github.com/margincheck/margincheck/cmd/margincheck/internal/view"
	"github.com/margincheck/margincheck/verify"
)

func convergeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "converge",
		Short: "Test whether SGD concentrates on its limit as d grows",
		Long: `Test whether SGD concentrates on its limit as d grows.

Each quantity must extrapolate to its limit, and its distance from the limit
must fall at least as fast as d^(-1/2). The exit status is 0 for a pass, 1 for a
failure, and 3 if the noise is too large to tell.`,
		Example: `  margincheck converge --dims 100,300,1000 --runs 2000
  margincheck converge --policy k-over-t:9 --eta 2 --times 1,20 --plot distance.svg`,
		Args: cobra.NoArgs,
	}
	setting, clock, engine := addProblemFlags(cmd), addTimeFlags(cmd), addEngineFlags(cmd)
	output := addOutputFlags(cmd, "the distance from the limit against d")
	design := verify.Design{Dims: []int{100, 400, 1600}, Resolution: verify.DefaultResolution}
	runs := 1000
	addFlag(cmd, "dims", listOf(whole), &design.Dims, "dimensions D1,D2,…")
	addFlag(cmd, "runs", whole, &runs, "number of runs at each dimension")
	fraction := number.where(func(x float64) bool { return 0 < x && x < 1 }, "must be between 0 and 1")
	addFlag(cmd, "resolution", fraction, &design.Resolution, "relative error in the limit that a pass must be able to see")

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		times, err := clock.grid(cmd)
		if err != nil {
			return err
		}
		if clock.times == nil {
			times = []float64{clock.horizon}
		}
		p, err := setting.problem(cmd, clock.horizon)
		if err != nil {
			return err
		}
		design.Sim = engine.options(runs, times)
		var clear func()
		design.Sim.Progress, clear = progress(cmd)
		study, err := verify.Converge(cmd.Context(), p, design)
		clear()
		if err != nil {
			return clock.blame(err)
		}
		engine.record(study.Plans...)
		warn(cmd, study.Warnings...)

		r := view.ConvergenceReport(study)
		r.Params = params(cmd, clock.unused())
		r.Heading = fmt.Sprintf("%s at each d (%s): %s", plural(runs, "run"), view.Machinery(study), setting)
		if err := output.emit(cmd, r, func() chart.Figure { return view.ConvergenceFigure(r.Heading, study) }); err != nil {
			return err
		}
		return exitWith(study.Verdict)
	}
	return cmd
}
