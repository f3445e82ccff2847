package laws

import (
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/verify"
)

func logisticClaims() []verify.Claim {
	var grid []trial
	for _, eta := range []float64{0.3, 1, 4} {
		for _, delta := range []float64{0.05, 0.4} {
			grid = append(grid, trial{
				problem: myopic(model.Logistic{}, eta, delta),
				full:    effort{1e6, sizes(16, 30, 96, 32), 0.06},
			})
		}
	}
	return []verify.Claim{
		threeSided(verify.Claim{
			ID: "laws/logistic", Source: conjecture,
			Statement: "As conjectured, the logistic rule's myopic threshold stays above 0, its error falls as " +
				"t^(-1/3), and its cost grows as t^(2/3).",
		}, "cost_coefficient", trial{
			problem:       myopic(model.Logistic{}, 1, 0.1),
			concentrating: []string{"threshold"},
			headline:      "The logistic rule's myopic threshold tends to a constant above 0, as conjectured",
			shown:         []shownConstant{{"threshold", "threshold"}},
			quick:         effort{3e3, sizes(16, 100, 128, 80), 0.03},
			full:          effort{1e6, sizes(16, 60, 64, 40, 192, 30), 0.03},
		}),
		threeSided(verify.Claim{
			ID: "laws/logistic-grid", Source: conjecture, FullOnly: true,
			Statement: "The conjectured logistic constants and exponents hold for η from 0.3 to 4, and Δ from " +
				"0.05 to 0.4.",
		}, "queries_coefficient", grid...),
	}
}
