package laws

import (
	"fmt"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/verify"
)

func passiveClaims() []verify.Claim {
	claim := func(rule model.Rule, law string, e effort, etas ...float64) verify.Claim {
		var trials []trial
		for _, eta := range etas {
			trials = append(trials, trial{problem: problem(rule, model.All{}, eta, 0.1), curvature: mildCurvature, full: e})
		}
		return threeSided(verify.Claim{
			ID: fmt.Sprint("laws/passive-", rule), Source: classical, FullOnly: true,
			Statement: fmt.Sprintf("With every label bought, the error of the %s rule falls as %s.", rule, law),
		}, "error_coefficient", trials...)
	}
	return []verify.Claim{
		claim(model.Hebb{}, "t^(-1/2)/√(2π)", effort{1e3, sizes(32, 400, 256, 300), 0.03}, 1),
		claim(model.Perceptron{}, "(2/3)^(1/3) t^(-1/3)/π", effort{1e4, sizes(32, 60, 256, 40), 0.03}, 1),
		claim(model.Adatron{}, "1/(η (1 − η/3) t)", effort{1e4, sizes(32, 300, 256, 200), 0.03}, 1, 1.5),
	}
}
