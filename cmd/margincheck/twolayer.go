package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/chart"
	"github.com/margincheck/margincheck/cmd/margincheck/internal/view"
	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/twolayer/study"
)

func twoLayerCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "twolayer",
		Short: "Compare a two-layer network's myopic rule with a threshold on its output",
		Example: `  margincheck twolayer --plot regions.png
  margincheck twolayer --readout 1,1,-1,-1 --delta 0.2 --runs 5`,
		Args: cobra.NoArgs,
	}
	const mostPanels = 12
	o := study.Options{Training: study.Paper(), Deltas: []float64{0.1, 0.3, 0.45}, Runs: 20, Samples: 1e5}
	units, activation := len(o.Readout), "gelu"
	o.Readout = nil
	unitCount := whole.where(func(k int) bool { return 1 <= k && k <= study.MaxUnits },
		fmt.Sprintf("must be from 1 to %d", study.MaxUnits))
	addFlag(cmd, "units", unitCount, &units, "number K of hidden units")
	addFlag(cmd, "readout", listOf(number), &o.Readout, "fixed weights A1,A2,… of the units, which also set K (default all 1)")
	addFlag(cmd, "activation", oneOf("gelu", "linear"), &activation, "activation: gelu or linear")
	addFlag(cmd, "d", whole, &o.D, "dimension")
	addFlag(cmd, "steps", whole, &o.Steps, "logistic steps of training, each with its label")
	addFlag(cmd, "eta", number, &o.Eta, "learning rate η")
	addFlag(cmd, "delta", listOf(number), &o.Deltas, "prices Δ of a label, where a mistake costs 1")
	addFlag(cmd, "runs", whole, &o.Runs, "number of independent networks")
	addFlag(cmd, "samples", whole, &o.Samples, "draws of the preactivations for each network")
	addForceFlag(cmd, &o.Force)
	random, output := addRandomFlags(cmd), addOutputFlags(cmd, "both regions of the first network")

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if o.Readout == nil {
			o.Readout = slices.Repeat([]float64{1}, units)
		} else if cmd.Flags().Changed("units") && units != len(o.Readout) {
			return fail.Param("units", units, "does not match the %s of --readout", plural(len(o.Readout), "weight"))
		}
		units = len(o.Readout)
		if output.plot != "" && (units < 2 || len(o.Deltas) > mostPanels) {
			return fail.Param("plot", output.plot, "needs at least 2 units, for a plane, and at most %d prices", mostPanels)
		}
		o.Linear, o.Seed, o.Workers = activation == "linear", random.seed, random.workers
		var clear func()
		o.Progress, clear = progress(cmd)
		result, err := study.Run(cmd.Context(), o)
		clear()
		if err != nil {
			return err
		}
		warn(cmd, result.Warnings...)
		r := view.TwoLayerReport(result)
		r.Params = params(cmd)
		r.Heading = fmt.Sprintf("%s of %s at d = %d, after %s at η = %g",
			plural(o.Runs, "network"), plural(units, activation+" unit"), o.D, plural(o.Steps, "logistic step"), o.Eta)
		return output.emit(cmd, r, func() chart.Figure { return view.TwoLayerFigure(result) })
	}
	return cmd
}
