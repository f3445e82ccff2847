package dynamics

import (
	"context"
	"math"

	"github.com/margincheck/margincheck/internal/check"
	"github.com/margincheck/margincheck/internal/stats"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/theory"
	"github.com/margincheck/margincheck/verify"
)

func spreadClaims() []verify.Claim {
	claim := func(id, subject string, p model.Problem) verify.Claim {
		return verify.Claim{
			ID:        "spread/" + id,
			Statement: "The spread of " + subject + " is the predicted one, to 10% (full tier: 3%).",
			Source:    derived,
			Sides:     [2]string{"the covariance equation", "the standard deviation of SGD"},
			Test:      spreadTest(p, 1),
			Faults:    []verify.Fault{{Name: "a prediction 10% too large", Test: spreadTest(p, 1.1)}},
		}
	}
	return []verify.Claim{
		claim("adatron-inner", "Adatron under inner:1", paperCase()),
		claim("adatron-myopic", "myopic Adatron at η = 2", problem(model.Adatron{}, 2, model.MyopicCost(0.1))),
		claim("logistic-myopic", "the myopic logistic rule", problem(model.Logistic{}, 1, model.MyopicCost(0.1))),
	}
}

// spreadTest compares the spreads at t = 10 with the prediction times factor.
// The ratio has a correction in 1/d, which runs at a tenth of the dimension bound.
func spreadTest(p model.Problem, factor float64) verify.Test {
	return func(ctx context.Context, env verify.Env) (checks []verify.Check, _ error) {
		const smaller = 10
		o := sim.Options{
			D: check.ByTier(env, 400, 1000), Runs: check.ByTier(env, 5200, 64000),
			Times: []float64{10}, Seed: env.Seed, Workers: env.Workers,
		}
		predicted, err := theory.Fluctuations(ctx, p, o.Times)
		if err != nil {
			return nil, err
		}
		main, err := spreadRatios(ctx, p, o, predicted[0])
		if err != nil {
			return nil, err
		}
		o.D /= smaller
		pilot, err := spreadRatios(ctx, p, o, predicted[0])
		if err != nil {
			return nil, err
		}
		for _, q := range model.Quantities() {
			if predicted[0].SD(q, 1) == 0 { // Adatron's q at η = 2; limit/conserved-norm covers it.
				continue
			}
			ratio := check.Sampled{
				Value: main[q].Value / factor, SE: main[q].SE / factor, Runs: o.Runs,
				Systematic: math.Abs(pilot[q].Value-main[q].Value) / (smaller - 1),
			}
			checks = append(checks, ratio.Agrees("spread of "+q.String()+" over its prediction", 1, check.ByTier(env, 0.1, 0.03)))
		}
		return checks, nil
	}
}

// spreadRatios returns each quantity's standard deviation over its predicted one.
func spreadRatios(ctx context.Context, p model.Problem, o sim.Options, predicted theory.Covariance) ([]stats.Estimate, error) {
	moments := make([]stats.Moments, len(model.Quantities()))
	conserved := predicted.SD(model.Norm2, 1) == 0
	err := sim.Each(ctx, p, o, func(_ int, run []model.Point) error {
		point := run[0]
		if conserved {
			// The O(1/d) noise of q inflates the spread of m until d is about 1e4.
			// Rescaling to q0 removes it, and leaves the limit's spread as it is.
			point.Overlap *= math.Sqrt(p.Q0 / point.Norm2)
		}
		for _, q := range model.Quantities() {
			moments[q].Add(point.Get(q))
		}
		return nil
	})
	ratios := make([]stats.Estimate, len(moments))
	for q, m := range moments {
		ratio := m.SD() / predicted.SD(model.Quantity(q), o.D)
		ratios[q] = stats.Estimate{Value: ratio, SE: ratio * m.LogSDError()}
	}
	return ratios, err
}
