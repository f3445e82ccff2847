// Package study makes claims out of convergence studies, and supplies the wrong
// sides that such a claim must catch.
package study

import (
	"context"

	"github.com/margincheck/margincheck/internal/evidence"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
)

// Size is the effort of a study in one tier, and the relative error that it must see.
type Size struct {
	Dims       []int
	Runs       int
	Resolution float64
}

// Case is a convergence study that a claim runs.
type Case struct {
	Problem     model.Problem
	Times       []float64
	Engine      sim.Engine
	Kernel      string
	Quick, Full Size
	Adjust      func(*verify.Design) // if set, it runs before any fault is planted
}

// Run performs the study, with these faults planted.
func (c Case) Run(ctx context.Context, env verify.Env, faults ...Fault) (verify.Study, error) {
	size := check.ByTier(env, c.Quick, c.Full)
	design := verify.Design{
		Dims: size.Dims, Resolution: size.Resolution, Alpha: evidence.Alpha,
		Sim: sim.Options{
			Runs: size.Runs, Times: c.Times, Engine: c.Engine, Kernel: c.Kernel, Seed: env.Seed, Workers: env.Workers,
		},
	}
	if c.Adjust != nil {
		c.Adjust(&design)
	}
	for _, fault := range faults {
		fault.Plant(&design)
	}
	return verify.Converge(ctx, c.Problem, design)
}

// Claim completes a claim whose checks are those of the study.
func (c Case) Claim(claim verify.Claim, faults ...Fault) verify.Claim {
	return c.ClaimWith(claim, func(s verify.Study, _ verify.Env) []verify.Check { return s.Checks }, faults...)
}

type checker = func(verify.Study, verify.Env) []verify.Check

// ClaimWith completes a claim whose checks judge makes from the study.
func (c Case) ClaimWith(claim verify.Claim, judge checker, faults ...Fault) verify.Claim {
	test := func(faults ...Fault) verify.Test {
		return func(ctx context.Context, env verify.Env) ([]verify.Check, error) {
			s, err := c.Run(ctx, env, faults...)
			if err != nil {
				return nil, err
			}
			return judge(s, env), nil
		}
	}
	if claim.Sides == [2]string{} {
		claim.Sides = [2]string{"the ODE", "SGD at growing d"}
	}
	claim.Test = test()
	for _, fault := range faults {
		claim.Faults = append(claim.Faults, verify.Fault{Name: fault.Name, Test: test(fault)})
	}
	return claim
}
