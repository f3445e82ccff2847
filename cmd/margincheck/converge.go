package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/view"
	"github.com/margincheck/margincheck/verify"
)

func convergeCommand() *command {
	c := newCommand(&cobra.Command{
		Use:   "converge",
		Short: "Test whether SGD concentrates on its limit as d grows",
		Long: `Test whether SGD concentrates on its limit as d grows.

Each quantity must extrapolate to its limit, and its distance from the limit
must fall at least as fast as d^(-1/2). The exit status is 0 for a pass, 1 for a
failure, and 3 if the noise is too large to tell.`,
		Example: `  margincheck converge --dims 100,300,1000 --runs 2000
  margincheck converge --policy k-over-t:9 --eta 2 --times 1,20 --plot distance.svg`,
		Args: cobra.NoArgs,
	})
	f := addTrajectoryFlags(c)
	c.needsODE()
	var design verify.Design
	addDesignFlags(c, &design, 1000)
	c.addOutputFlags("the distance from the limit against d")

	c.prepare = func(ctx context.Context, _ []string) error {
		if err := f.settle(ctx, c); err != nil {
			return err
		}
		f.suitDims(c, design.Dims)
		if design.Sim.Times = f.times; !f.listed {
			design.Sim.Times = []float64{f.horizon}
		}
		_, err := design.Plans(f.Problem)
		return f.blame(err)
	}
	c.run = func(ctx context.Context) (*view.Result, error) {
		study, err := verify.Converge(ctx, f.Problem, design)
		if err != nil {
			return nil, f.blame(err)
		}
		recordPlans(&design.Sim, study.Plans...)
		return view.Convergence(f.named(), study), nil
	}
	return c
}

func addResolutionFlag(c *command, resolution *float64) {
	*resolution = verify.DefaultResolution
	fraction := number.where(func(x float64) bool { return 0 < x && x < 1 }, "must be between 0 and 1")
	addFlag(c, "resolution", fraction, resolution, "relative error in the limit that a pass must be able to detect")
}
