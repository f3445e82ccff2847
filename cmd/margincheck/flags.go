package main

import (
	"context"
	"slices"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/view"
	"github.com/margincheck/margincheck/internal/catalog"
	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/files/mixturefile"
	"github.com/margincheck/margincheck/internal/num/timegrid"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/theory/control"
)

// The groups of flags that commands share. A command adds only those that it
// uses, so it refuses the rest.

// problemFlags fill in a problem.
type problemFlags struct {
	model.Problem
	setting catalog.Setting
	policy  string
	mixture string        // the name of its file
	network *networkFlags // nil if the command takes none
}

// addLearnerFlags is the one place for a flag that every command with a problem takes.
func addLearnerFlags(c *command) *problemFlags {
	f := &problemFlags{setting: catalog.Setting{Rule: "adatron", LabelNoise: "none", EtaSchedule: "constant"}}
	f.Eta, f.Q0 = 1, 1
	addFlag(c, "rule", word, &f.setting.Rule, "learning rule: adatron, perceptron, hebb, logistic, hinge, "+
		"kinouchi-caticha, or expr:TEXT for the size of a step as a formula in h, the label times the margin")
	addFlag(c, "eta", number, &f.Eta, "learning rate η")
	addFlag(c, "m0", number, &f.M0, "overlap of the student with the teacher at t = 0")
	addFlag(c, "q0", number, &f.Q0, "squared norm of the student at t = 0")
	addFlag(c, "label-noise", words, &f.setting.LabelNoise, "noise in the labels: none, flip:RHO to flip each "+
		"with probability RHO, probit:SIGMA to add Gaussian noise to the teacher's output, or both")
	addFlag(c, "eta-schedule", word, &f.setting.EtaSchedule, "how η changes with time: constant, "+
		"anneal:TAU[,POWER] for η/(1 + t/TAU)^POWER, or expr:TEXT for a formula in t and eta")
	addFlag(c, "decay", number, &f.Decay, "weight decay γ, applied at every sample")
	return f
}

// addInputFlags adds those that replace the isotropic inputs.
func (f *problemFlags) addInputFlags(c *command) {
	addFlag(c, "spectrum", words, &f.setting.Spectrum, "covariance of the inputs: power:ALPHA,N for a power law "+
		"in N groups, or groups V:F[:B],… in which a share F of the coordinates has variance V, "+
		"and the teacher's weights have mean square B (default isotropic)")
	addFlag(c, "mixture", inputFile, &f.mixture,
		"JSON file of a Gaussian mixture, which gives the inputs and labels in place of the teacher")
}

// addProblemFlags adds a policy and a price to the learner.
func addProblemFlags(c *command, policy string) *problemFlags {
	f := addLearnerFlags(c)
	f.policy = policy
	addFlag(c, "policy", word, &f.policy, "query policy: "+policyForms(problemPolicies))
	f.addPriceFlag(c)
	return f
}

func (f *problemFlags) addPriceFlag(c *command) {
	f.Delta = 0.1
	addFlag(c, "delta", number, &f.Delta, "price Δ of a label, where a mistake costs 1")
}

// resolveLearner turns the learner's names into values. The horizon is 0 if there is none.
func (f *problemFlags) resolveLearner(horizon float64) (err error) {
	f.setting.Horizon = horizon
	if f.mixture != "" {
		if f.Mixture, err = mixturefile.Read(f.mixture); err != nil {
			return err
		}
	}
	if f.Network, err = f.network.optional(); err != nil {
		return err
	}
	f.Problem, err = catalog.WithSetting(f.Problem, f.setting)
	if f.Spectrum != nil {
		f.Spectrum.Name = f.setting.Spectrum
	}
	return err
}

// resolve builds the whole problem, for a run up to the horizon.
func (f *problemFlags) resolve(ctx context.Context, c *command, horizon float64) error {
	if err := f.resolveLearner(horizon); err != nil {
		return err
	}
	p, warnings, err := catalog.WithPolicy(ctx, f.Problem, f.policy, horizon)
	f.Problem = p
	c.warn(warnings...)
	return err
}

func (f *problemFlags) named() view.Problem {
	return view.Problem{Problem: f.Problem, PolicyName: f.policy}
}

func addHorizonFlag(c *command, horizon *float64) {
	inRange := number.where(func(t float64) bool { return 1e-30 <= t && t <= 1e30 }, "must be from 1e-30 to 1e30")
	addFlag(c, "horizon", inRange, horizon, "final time T, where the time t is the number of samples divided by d")
}

// trajectoryFlags are a problem with its output times.
type trajectoryFlags struct {
	*problemFlags
	horizon float64
	times   []float64
	listed  bool // the times were given, and not a horizon
}

func addTrajectoryFlags(c *command) *trajectoryFlags {
	f := &trajectoryFlags{problemFlags: addProblemFlags(c, "inner:1"), horizon: 10}
	f.addInputFlags(c)
	f.addNetworkFlags(c)
	addHorizonFlag(c, &f.horizon)
	addFlag(c, "times", listOf(number), &f.times, "output times T1,T2,… or FROM:TO:STEP, in place of a horizon")
	return f
}

// resolve builds the problem and, unless the times are listed, a readable grid that ends at the horizon.
func (f *trajectoryFlags) resolve(ctx context.Context, c *command) error {
	f.listed = c.given("times")
	switch {
	case !f.listed:
		f.times = timegrid.Readable(f.horizon)
		c.omit("times")
	case c.given("horizon"):
		return fail.Param("horizon", f.horizon, "cannot go with --times; give one or the other")
	default:
		c.omit("horizon")
	}
	if err := model.ValidateTimes(f.times); err != nil {
		return err
	}
	return f.problemFlags.resolve(ctx, c, f.times[len(f.times)-1])
}

// withTimeFlag makes an error about the horizon name --times, if that flag set the horizon.
func (f *trajectoryFlags) withTimeFlag(err error) error {
	if f.listed {
		return fail.Rename(err, "horizon", "times")
	}
	return err
}

// addRandomFlags adds those of any command that samples.
func addRandomFlags(c *command, start *uint64, workers *int) {
	*start = 1
	addFlag(c, "seed", seed, start, "seed of the random streams")
	addWorkersFlag(c, workers)
}

func addWorkersFlag(c *command, workers *int) {
	cores := whole.where(func(n int) bool { return 0 <= n && n <= 4096 }, "must be from 1 to 4096, or 0 for all cores")
	addFlag(c, "workers", cores, workers, "number of cores to use, which changes no result (default all)")
}

func addForceFlag(c *command, force *bool) {
	c.Flags().BoolVar(force, "force", false, "run even a request that exceeds the limit on work")
}

// addEngineFlags adds those that choose a simulator.
func addEngineFlags(c *command, o *sim.Options) {
	o.Engine, o.Kernel, o.Progress = sim.Auto, "auto", c.progress
	addRandomFlags(c, &o.Seed, &o.Workers)
	addFlag(c, "engine", word, (*string)(&o.Engine), "simulator: auto, vector, reduced or event")
	addFlag(c, "kernel", word, &o.Kernel, "instruction set: auto, portable, avx2 or avx512")
	addForceFlag(c, &o.Force)
}

// recordPlans replaces "auto" with what every plan chose, so that the reported
// parameters repeat the run on another machine.
func recordPlans(o *sim.Options, plans ...sim.Plan) {
	if len(plans) > 0 && !slices.ContainsFunc(plans, func(p sim.Plan) bool { return p.Engine != plans[0].Engine }) {
		o.Engine = plans[0].Engine
	}
	if len(plans) > 0 && !slices.ContainsFunc(plans, func(p sim.Plan) bool { return p.Kernel != plans[0].Kernel }) {
		o.Kernel = plans[0].Kernel
	}
}

// objective returns the one that was given, or else the one that --budget implies.
func objective(c *command, given control.Objective) control.Objective {
	if c.given("budget") && !c.given("objective") {
		return control.Error
	}
	return given
}
