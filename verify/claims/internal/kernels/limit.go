package kernels

import (
	"context"
	"fmt"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
	"github.com/margincheck/margincheck/verify/claims/internal/study"
)

func limitClaims() []verify.Claim {
	problem := model.Problem{Rule: model.Adatron{}, Policy: model.Inner{K: 1}, Eta: 1, Delta: 0.1, Q0: 1}
	// Mistakes are commoner under this, so that fewer of the costly vector runs fix their number.
	narrow := problem
	narrow.Eta, narrow.Policy = 1.5, model.Inner{K: 0.6}
	return []verify.Claim{
		limitClaim(study.Case{
			Problem: problem, Times: []float64{3}, Engine: sim.Reduced,
			Quick: study.Size{Dims: []int{64, 256, 1024}, Runs: 1000, Resolution: 0.03},
			Full:  study.Size{Dims: []int{64, 256, 1024, 4096}, Runs: 8000, Resolution: 0.01},
		}, study.WrongEta(3)),
		limitClaim(study.Case{
			Problem: narrow, Times: []float64{1}, Engine: sim.Vector,
			Quick: study.Size{Dims: []int{singleFrom, 200}, Runs: 5000, Resolution: 0.03},
			Full:  study.Size{Dims: []int{singleFrom, 128, 500}, Runs: 8000, Resolution: 0.02},
		}, study.WrongEta(3)),
	}
}

func limitClaim(c study.Case, fault study.Fault) verify.Claim {
	return verify.Claim{
		ID: fmt.Sprintf("kernels/%s-limit", c.Engine), Source: derived,
		Statement: fmt.Sprintf("On every kernel of this CPU, the %s engine concentrates on the ODE with no bias.",
			c.Engine),
		Sides:  [2]string{"the ODE", "SGD at growing d, on each kernel"},
		Test:   onEachKernel(c),
		Faults: []verify.Fault{{Name: fault.Name, Test: onEachKernel(c, fault)}},
	}
}

func onEachKernel(c study.Case, faults ...study.Fault) verify.Test {
	return func(ctx context.Context, env verify.Env) (checks []verify.Check, err error) {
		for _, name := range sim.Kernels() {
			onKernel := c
			onKernel.Kernel = name
			s, err := onKernel.Run(ctx, env, faults...)
			if err != nil {
				return nil, err
			}
			for _, c := range check.Prefixed(name, s.Checks) {
				c.Study = nil // The tables would not say which kernel they show.
				checks = append(checks, c)
			}
		}
		return checks, nil
	}
}
