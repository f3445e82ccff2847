package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/timegrid"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/model/catalog"
	"github.com/margincheck/margincheck/sim"
)

// The groups of flags that commands share. A command adds only those that it
// uses, so it refuses the rest.

// learnerFlags describe the student.
type learnerFlags struct {
	rule        string
	eta, m0, q0 float64
}

func addLearnerFlags(cmd *cobra.Command) *learnerFlags {
	f := &learnerFlags{rule: "adatron", eta: 1, q0: 1}
	addFlag(cmd, "rule", word, &f.rule, "learning rule: adatron, perceptron, hebb or logistic")
	addFlag(cmd, "eta", number, &f.eta, "learning rate η")
	addFlag(cmd, "m0", number, &f.m0, "overlap with the teacher at t = 0")
	addFlag(cmd, "q0", number, &f.q0, "squared norm of the student at t = 0")
	return f
}

// learner returns a problem that has no policy yet.
func (f *learnerFlags) learner(delta float64) (model.Problem, error) {
	rule, err := catalog.Rule(f.rule)
	if err != nil {
		return model.Problem{}, err
	}
	p := model.Problem{Rule: rule, Eta: f.eta, Delta: delta, M0: f.m0, Q0: f.q0}
	return p, p.ValidateLearner()
}

// problemFlags describe a whole problem.
type problemFlags struct {
	*learnerFlags
	policy string
	delta  float64
}

func addProblemFlags(cmd *cobra.Command) *problemFlags {
	f := &problemFlags{learnerFlags: addLearnerFlags(cmd), policy: "inner:1"}
	addFlag(cmd, "policy", word, &f.policy, "query policy: "+strings.Join(catalog.Policies(), " "))
	addDeltaFlag(cmd, &f.delta)
	return f
}

func addDeltaFlag(cmd *cobra.Command, delta *float64) {
	*delta = 0.1
	addFlag(cmd, "delta", number, delta, "price Δ of a label, where a mistake costs 1")
}

func (f *problemFlags) problem(cmd *cobra.Command, horizon float64) (model.Problem, error) {
	p, err := f.learner(f.delta)
	if err != nil {
		return p, err
	}
	p, warnings, err := catalog.WithPolicy(cmd.Context(), p, f.policy, horizon)
	warn(cmd, warnings...)
	return p, err
}

func (f *problemFlags) String() string {
	return fmt.Sprintf("%s, η = %g, %s, Δ = %g, m0 = %g, q0 = %g", f.rule, f.eta, f.policy, f.delta, f.m0, f.q0)
}

// timeFlags choose the output times.
type timeFlags struct {
	horizon float64
	times   []float64
}

func addHorizonFlag(cmd *cobra.Command, horizon *float64) {
	inRange := number.where(func(t float64) bool { return 1e-30 <= t && t <= 1e30 }, "must be from 1e-30 to 1e30")
	addFlag(cmd, "horizon", inRange, horizon, "last time T, in samples over d")
}

func addTimeFlags(cmd *cobra.Command) *timeFlags {
	f := &timeFlags{horizon: 10}
	addHorizonFlag(cmd, &f.horizon)
	addFlag(cmd, "times", listOf(number), &f.times, "output times T1,T2,… in place of a horizon")
	return f
}

// grid returns the listed times, or a readable grid that ends at the horizon.
func (f *timeFlags) grid(cmd *cobra.Command) ([]float64, error) {
	if f.times == nil {
		return timegrid.Readable(f.horizon), nil
	}
	if cmd.Flags().Changed("horizon") {
		return nil, fail.Param("horizon", f.horizon, "cannot go with --times; give one or the other")
	}
	if err := model.ValidateTimes(f.times); err != nil {
		return nil, err
	}
	f.horizon = f.times[len(f.times)-1]
	return f.times, nil
}

// blame points an error about the horizon at the flag that set it.
func (f *timeFlags) blame(err error) error {
	if f.times == nil {
		return err
	}
	return fail.Rename(err, "horizon", "times")
}

// unused names the flag that played no part, for params to omit.
func (f *timeFlags) unused() string {
	if f.times == nil {
		return "times"
	}
	return "horizon"
}

// randomFlags are those of any command that samples.
type randomFlags struct {
	seed    uint64
	workers int
}

func addRandomFlags(cmd *cobra.Command) *randomFlags {
	f := &randomFlags{seed: 1}
	addFlag(cmd, "seed", seed, &f.seed, "seed of the random streams")
	addWorkersFlag(cmd, &f.workers)
	return f
}

func addWorkersFlag(cmd *cobra.Command, workers *int) {
	inRange := whole.where(func(n int) bool { return 0 <= n && n <= 4096 }, "must be from 1 to 4096, or 0 for all cores")
	addFlag(cmd, "workers", inRange, workers, "cores to use; it changes no result (default all)")
}

// engineFlags choose a simulator.
type engineFlags struct {
	*randomFlags
	engine, kernel string
	force          bool
}

func addEngineFlags(cmd *cobra.Command) *engineFlags {
	f := &engineFlags{randomFlags: addRandomFlags(cmd), engine: "auto", kernel: "auto"}
	addFlag(cmd, "engine", word, &f.engine, "simulator: auto, vector, reduced or event")
	addFlag(cmd, "kernel", word, &f.kernel, "instruction set: auto, portable, avx2 or avx512")
	addForceFlag(cmd, &f.force)
	return f
}

func addForceFlag(cmd *cobra.Command, force *bool) {
	cmd.Flags().BoolVar(force, "force", false, "go past the limit on work")
}

func (f *engineFlags) options(runs int, times []float64) sim.Options {
	return sim.Options{
		Runs: runs, Times: times, Seed: f.seed, Workers: f.workers,
		Engine: sim.Engine(f.engine), Kernel: f.kernel, Force: f.force,
	}
}

// record replaces "auto" with what every plan chose, so that the reported
// parameters repeat the run on another machine.
func (f *engineFlags) record(plans ...sim.Plan) {
	sameEngine, sameKernel := true, true
	for _, plan := range plans {
		sameEngine = sameEngine && plan.Engine == plans[0].Engine
		sameKernel = sameKernel && plan.Kernel == plans[0].Kernel
	}
	if sameEngine {
		f.engine = string(plans[0].Engine)
	}
	if sameKernel {
		f.kernel = plans[0].Kernel
	}
}
