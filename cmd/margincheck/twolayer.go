package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/view"
	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/twolayer/study"
)

func twoLayerCommand() *command {
	c := newCommand(&cobra.Command{
		Use:   "twolayer",
		Short: "Compare a two-layer network's myopic rule with a threshold on its output",
		Example: `  margincheck twolayer --plot regions.png
  margincheck twolayer --readout 1,1,-1,-1 --delta 0.2 --runs 5`,
		Args: cobra.NoArgs,
	})
	const mostPanels = 12
	o := study.Options{Training: study.Paper(), Deltas: []float64{0.1, 0.3, 0.45}, Runs: 20, Samples: 1e5, Progress: c.progress}
	units, activation := len(o.Readout), "gelu"
	o.Readout = nil
	unitCount := whole.where(func(k int) bool { return 1 <= k && k <= study.MaxUnits },
		fmt.Sprintf("must be from 1 to %d", study.MaxUnits))
	addFlag(c, "units", unitCount, &units, "number K of hidden units")
	addFlag(c, "readout", listOf(number), &o.Readout, "fixed weights A1,A2,… of the units, which also set K (default all 1)")
	addFlag(c, "activation", oneOf("gelu", "linear"), &activation, "activation: gelu or linear")
	addFlag(c, "d", whole, &o.D, "dimension")
	addFlag(c, "steps", whole, &o.Steps, "logistic steps of training, each with its label")
	addFlag(c, "eta", number, &o.Eta, "learning rate η")
	addFlag(c, "delta", listOf(number), &o.Deltas, "prices Δ of a label, where a mistake costs 1")
	addFlag(c, "runs", whole, &o.Runs, "number of independent networks")
	addFlag(c, "samples", whole, &o.Samples, "draws of the preactivations for each network")
	addForceFlag(c, &o.Force)
	addRandomFlags(c, &o.Seed, &o.Workers)
	c.addOutputFlags("both regions of the first network")

	c.prepare = func(context.Context, []string) error {
		if o.Readout == nil {
			o.Readout = slices.Repeat([]float64{1}, units)
		} else if c.given("units") && units != len(o.Readout) {
			return fail.Param("units", units, "does not match the %s of --readout", view.Plural(len(o.Readout), "weight"))
		}
		units = len(o.Readout)
		if c.plot != "" && (units < 2 || len(o.Deltas) > mostPanels) {
			return fail.Param("plot", c.plot, "needs at least 2 units, for a plane, and at most %d prices", mostPanels)
		}
		o.Linear = activation == "linear"
		return nil
	}
	c.run = func(ctx context.Context) (*view.Result, error) {
		s, err := study.Run(ctx, o)
		if err != nil {
			return nil, err
		}
		return view.TwoLayer(o, activation, s), nil
	}
	return c
}
