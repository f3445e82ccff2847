package laws

import (
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

var flips = model.Noise{Flip: 0.1}

func flipClaims() []verify.Claim {
	twoThirds := func(rule model.Rule, concentrating ...string) trial {
		return trial{
			problem: noisy(rule, nil, 1, 0.25, flips), regretResolution: 2,
			concentrating: concentrating,
			full:          effort{1e4, sizes(16, 200, 128, 80), 0.03},
		}
	}
	return []verify.Claim{
		threeSided(verify.Claim{
			ID: "laws/flips-adatron", Source: claim.Derived,
			Statement: "Under flipped labels Adatron's myopic threshold still falls as 1/t, and its regret " +
				"grows as ln t.",
		}, "t_threshold_over_sqrt_q", trial{
			problem: noisy(model.Adatron{}, nil, 1, 0.25, flips), regretResolution: 7,
			concentrating: []string{"t_threshold_over_sqrt_q", "regret_per_log_t"},
			quick:         effort{1e12, sizes(16, 280, 128, 150), 0.04},
			full:          effort{1e12, sizes(32, 400, 128, 200, 512, 100), 0.015},
		}),
		threeSided(verify.Claim{
			ID: "laws/flips-all-stalls", Source: classical,
			Statement: "Under the same flips, Adatron with every label bought stalls at an error of 0.208.",
		}, "plateau_error", trial{
			problem:       noisy(model.Adatron{}, model.All{}, 1, 0.25, flips),
			concentrating: []string{"plateau_error"},
			quick:         effort{1e3, sizes(16, 300, 160, 90), 0.03},
			full:          effort{1e3, sizes(32, 300, 128, 100, 512, 60), 0.02},
		}),
		threeSided(verify.Claim{
			ID: "laws/flips-logistic", Source: claim.Derived, FullOnly: true,
			Statement: "Under flipped labels the myopic threshold of the logistic, perceptron and Hebb rules stays " +
				"above 0, the error falls as t^(-1/3), and the regret grows as t^(2/3).",
		}, "threshold", twoThirds(model.Logistic{}, "threshold"), twoThirds(model.Perceptron{}),
			twoThirds(model.Hebb{})),
		threeSided(verify.Claim{
			ID: "laws/flips-k-over-t", Source: claim.Derived, FullOnly: true,
			Statement: "Under flips the rule K/t keeps its logarithmic law, at the larger root of z/C(z) = K/√q.",
		}, "t_error", trial{
			problem:   noisy(model.Adatron{}, model.KOverT{K: 22}, 2, 0.25, flips),
			curvature: 12 * 12, regretResolution: 7,
			full: effort{1e12, sizes(200, 70, 800, 50), 0.035},
		}),
	}
}
