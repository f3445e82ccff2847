package dynamics

import (
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

func spreadClaim(id, subject string, p model.Problem, quickD, fullD int, horizon float64) verify.Claim {
	return claim.Study{
		Problem: p, Times: []float64{horizon},
		Quick: claim.Size{Dims: []int{quickD / 10, quickD}, Runs: 5200, Resolution: 0.1},
		Full:  claim.Size{Dims: []int{fullD / 10, fullD}, Runs: 64000, Resolution: 0.03},
	}.SpreadClaim(verify.Claim{
		ID: "spread/" + id, Statement: "The spread of " + subject + " is the predicted one, to 10% (full tier: 3%).",
	}, map[string]claim.Prediction{"a prediction 10% too large": {Change: claim.Unchanged, Excess: 0.1}})
}

func spreadClaims() []verify.Claim {
	const quickD, fullD, horizon = 400, 1000, 10
	myopic := model.MyopicCost(0.1, model.Noise{})
	adatron, logistic := problem(model.Adatron{}, 2, myopic), problem(model.Logistic{}, 1, myopic)
	return []verify.Claim{
		spreadClaim("adatron-inner", "Adatron under inner:1", paperCase(), quickD, fullD, horizon),
		spreadClaim("adatron-myopic", "myopic Adatron at η = 2", adatron, quickD, fullD, horizon),
		spreadClaim("logistic-myopic", "the myopic logistic rule", logistic, quickD, fullD, horizon),
	}
}
