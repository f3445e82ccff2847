package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/view"
	"github.com/margincheck/margincheck/internal/twolayer/study"
)

func twoLayerCommand() *command {
	c := newCommand(&cobra.Command{
		Use:   "twolayer",
		Short: "Compare a two-layer network's myopic policy with a threshold on its output",
		Example: `  margincheck twolayer --plot regions.png
  margincheck twolayer --readout 1,1,-1,-1 --delta 0.2 --runs 5`,
	})
	o := study.Options{Training: study.Paper(), Deltas: []float64{0.1, 0.3, 0.45}, Runs: 20, Samples: 1e5}
	o.Progress = c.progress
	network := addUnitFlags(c)
	addFlag(c, "d", whole, &o.D, "dimension")
	addFlag(c, "steps", whole, &o.Steps, "number of labelled samples that the logistic rule learns from")
	addFlag(c, "eta", number, &o.Eta, "learning rate η")
	addFlag(c, "delta", listOf(number), &o.Deltas, "prices Δ of a label, where a mistake costs 1")
	addFlag(c, "runs", whole, &o.Runs, "number of independent networks")
	addFlag(c, "samples", whole, &o.Samples, "number of random inputs over which each network's costs are averaged")
	addForceFlag(c, &o.Force)
	addRandomFlags(c, &o.Seed, &o.Workers)
	c.addOutputFlags("where each of the two policies buys labels, for the first network,")

	c.prepare = func(context.Context, []string) (err error) {
		if o.Network, err = network.resolve(); err != nil {
			return err
		}
		if c.plot != "" {
			return view.CanDrawTwoLayer(o)
		}
		return nil
	}
	c.run = func(ctx context.Context) (*view.Result, error) {
		s, err := study.Run(ctx, o)
		if err != nil {
			return nil, err
		}
		return view.TwoLayer(o, s), nil
	}
	return c
}
