package kernels

import (
	"fmt"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

func limitClaims() []verify.Claim {
	problem := model.Problem{Rule: model.Adatron{}, Policy: model.Inner{K: 1}, Eta: 1, Delta: 0.1, Q0: 1}
	// Mistakes are commoner under this, so that fewer of the costly vector runs fix their number.
	narrow := problem
	narrow.Eta, narrow.Policy = 1.5, model.Inner{K: 0.6}
	return []verify.Claim{
		limitClaim(claim.Study{
			Problem: problem, Times: []float64{3}, Engine: sim.Reduced,
			Quick: claim.Size{Dims: []int{64, 256, 1024}, Runs: 1000, Resolution: 0.03},
			Full:  claim.Size{Dims: []int{64, 256, 1024, 4096}, Runs: 8000, Resolution: 0.01},
		}),
		limitClaim(claim.Study{
			Problem: narrow, Times: []float64{1}, Engine: sim.Vector,
			Quick: claim.Size{Dims: []int{singleFrom, 200}, Runs: 5000, Resolution: 0.03},
			Full:  claim.Size{Dims: []int{singleFrom, 128, 500}, Runs: 8000, Resolution: 0.02},
		}),
	}
}

func limitClaim(s claim.Study) verify.Claim {
	onEachKernel := func(t *claim.T, fault claim.Fault) {
		onKernel := s
		for _, onKernel.Kernel = range sim.Kernels() {
			for _, c := range t.Converge(onKernel, fault).Checks {
				c.Study = nil // The tables would not say which kernel they show.
				t.Under("%s", onKernel.Kernel).Add(c)
			}
		}
	}
	return claim.WithFaults(verify.Claim{
		ID: fmt.Sprintf("kernels/%s-limit", s.Engine), Source: claim.Derived,
		Statement: fmt.Sprintf("On every kernel of this CPU, the %s engine concentrates on the ODE with no bias.",
			s.Engine),
		Sides: [2]string{"the ODE", "SGD at growing d, on each kernel"},
	}, onEachKernel, claim.WrongEta(3))
}
