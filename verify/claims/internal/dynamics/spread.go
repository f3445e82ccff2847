package dynamics

import (
	"context"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/theory"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
	"github.com/margincheck/margincheck/verify/claims/internal/study"
)

// spreadSize holds the dimension in each tier, and the time at which spreads are compared.
type spreadSize struct {
	quickD, fullD int
	horizon       float64
}

func spreadClaim(id, subject string, p model.Problem, size spreadSize) verify.Claim {
	return verify.Claim{
		ID:        "spread/" + id,
		Statement: "The spread of " + subject + " is the predicted one, to 10% (full tier: 3%).",
		Source:    derived,
		Sides:     [2]string{"the covariance equation", "the standard deviation of SGD"},
		Test:      spreadTest(p, size, 1),
		Faults:    []verify.Fault{{Name: "a prediction 10% too large", Test: spreadTest(p, size, 1.1)}},
	}
}

func spreadClaims() []verify.Claim {
	size, myopic := spreadSize{quickD: 400, fullD: 1000, horizon: 10}, model.MyopicCost(0.1, model.Noise{})
	return []verify.Claim{
		spreadClaim("adatron-inner", "Adatron under inner:1", paperCase(), size),
		spreadClaim("adatron-myopic", "myopic Adatron at η = 2", problem(model.Adatron{}, 2, myopic), size),
		spreadClaim("logistic-myopic", "the myopic logistic rule", problem(model.Logistic{}, 1, myopic), size),
	}
}

// spreadTest compares the spreads with the prediction times factor.
func spreadTest(p model.Problem, size spreadSize, factor float64) verify.Test {
	return func(ctx context.Context, env verify.Env) ([]verify.Check, error) {
		o := sim.Options{
			D: check.ByTier(env, size.quickD, size.fullD), Runs: check.ByTier(env, 5200, 64000),
			Times: []float64{size.horizon}, Seed: env.Seed, Workers: env.Workers,
		}
		predicted, err := theory.Fluctuations(ctx, p, o.Times)
		if err != nil {
			return nil, err
		}
		return study.Spread{
			Problem: p, Sim: o, Smaller: 10, Resolution: check.ByTier(env, 0.1, 0.03),
			ConservesNorm: p.Rule == model.Adatron{} && p.Eta == 2,
		}.Against(ctx, predicted[0], factor)
	}
}
