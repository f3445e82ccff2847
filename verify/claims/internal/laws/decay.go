package laws

import (
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

func decayClaim() verify.Claim {
	adatron := trial{
		problem: decaying(myopic(model.Adatron{}, 2, 0.1), 0.01),
		full:    effort{1e3, sizes(32, 200, 128, 150), 0.1},
	}
	return threeSided(verify.Claim{
		ID: "laws/decay", Source: claim.Derived, FullOnly: true,
		Statement: "Decay stops the logistic rule and the perceptron at a plateau without any noise, and leaves " +
			"Adatron's law alone.",
	}, "plateau_error", stepwise(decaying(myopic(model.Logistic{}, 1, 0.1), 0.05), "plateau_error"),
		stepwise(decaying(myopic(model.Perceptron{}, 1, 0.1), 0.05)), adatron)
}
