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
must fall at least as fast as d^(-1/2). Unless you give --dims and --runs, they
are chosen to detect an error of 1%. A policy that has no ODE gets a limit that
is extrapolated from its runs.

The exit status is 0 for a pass, 1 for a failure, and 3 if the runs cannot tell.`,
		Example: `  margincheck converge --policy myopic-cost --eta 2
  margincheck converge --dims 100,300,1000 --runs 2000
  margincheck converge --policy k-over-t:9 --eta 2 --times 1,20 --plot distance.svg`,
	})
	f := addTrajectoryFlags(c)
	var design verify.Design
	addStudyFlags(c, &design)
	c.addOutputFlags("the distance from the limit against d")

	c.prepare = func(ctx context.Context, _ []string) error {
		if err := f.resolve(ctx, c); err != nil {
			return err
		}
		design.Sim.Times = f.times
		if !f.listed {
			design.Sim.Times = []float64{f.horizon}
		}
		_, err := design.Plans(f.Problem)
		return f.withTimeFlag(err)
	}
	c.run = func(ctx context.Context) (*view.Result, error) {
		study, err := verify.Converge(ctx, f.Problem, design)
		if err != nil {
			return nil, f.withTimeFlag(err)
		}
		// What the study chose goes into the design, so that the params repeat it.
		recordPlans(&design.Sim, study.Plans...)
		design.Dims, design.Sim.Runs = study.Dims(), study.Rows[0].Runs
		if study.Extrapolated() { // The study adds the last dimension by itself.
			design.Dims = design.Dims[:len(design.Dims)-1]
		}
		return view.Convergence(f.named(), study), nil
	}
	return c
}

// addStudyFlags adds those of a convergence study. What they leave unset, the study chooses.
func addStudyFlags(c *command, d *verify.Design) {
	addEngineFlags(c, &d.Sim)
	addFlag(c, "dims", listOf(whole), &d.Dims, "dimensions D1,D2,… of the convergence study (default chosen)")
	addFlag(c, "runs", atLeast(1), &d.Sim.Runs,
		"number of runs at each dimension (default enough to detect an error of 1%, within a limit on work)")
	addResolutionFlag(c, &d.Resolution)
}

func addResolutionFlag(c *command, resolution *float64) {
	*resolution = verify.DefaultResolution
	addFlag(c, "resolution", fraction, resolution, "relative error in the limit that a pass must be able to detect")
}
