package dynamics

import (
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

// settingClaims holds the limit and the spread under each departure from the paper's setting.
func settingClaims() (claims []verify.Claim) {
	const horizon = 2
	for _, d := range departures() {
		if d.id == "memory" { // The claims on formulas cover it, with a policy that runs in lanes.
			continue
		}
		p := from(0.55, 0.5, problem(model.Logistic{}, 0.7, nil))
		d.apply(&p)
		p.Delta = 0.3
		p.Policy = model.MyopicCost(p.Delta, p.Noise)
		// Multiples of 20 give every group its exact share.
		c := claim.Study{
			Problem: p, Times: []float64{horizon},
			Quick: claim.Size{Dims: []int{40, 120, 360}, Runs: 9800, Resolution: 0.01},
			Full:  claim.Size{Dims: []int{60, 240, 960}, Runs: 10000, Resolution: 0.01},
		}
		if p.Spectrum != nil { // No bias is predicted, and the steps take longer.
			c.Quick.Runs, c.Quick.Resolution, c.Full.Resolution = 2200, 0.03, 0.02
		}
		limit := c.Claim(verify.Claim{
			ID: "limit/" + d.id, Statement: "Under " + d.name + ", SGD concentrates on its ODE.", Source: claim.Derived,
		}, claim.WrongProblem(d.slipName, d.slip))
		claims = append(claims, limit, spreadClaim(d.id, "myopic SGD under "+d.name, p, 200, 400, horizon))
	}
	return claims
}
