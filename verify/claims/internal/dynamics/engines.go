package dynamics

import (
	"context"
	"fmt"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
	"github.com/margincheck/margincheck/verify/claims/internal/study"
)

func engineClaims() (claims []verify.Claim) {
	for _, d := range []int{2, 3, 8, 50} {
		claims = append(claims, verify.Claim{
			ID:        fmt.Sprintf("engines/reduced-d%d", d),
			Statement: fmt.Sprintf("At d = %d, the reduced and vector engines give one distribution of results.", d),
			Source:    derived,
			Sides:     [2]string{"the chain of (m, b)", "SGD on d-dimensional vectors"},
			Test:      sameLaw(d, sim.Each),
			Faults: []verify.Fault{
				{Name: "a fixed length in place of the χ²", Test: sameLaw(d, flawedChain{fixedLength: true}.each)},
			},
		})
	}
	return claims
}

func sameLaw(d int, reduced study.Simulator) verify.Test {
	return func(ctx context.Context, env verify.Env) (checks []verify.Check, _ error) {
		for _, p := range []model.Problem{
			from(0.3, 1, problem(model.Adatron{}, 2, model.Inner{K: 1})),
			from(0.5, 2, problem(model.Logistic{}, 2, model.MyopicCost(0.3, model.Noise{}))),
			from(-0.2, 0.5, problem(model.Perceptron{}, 1, model.CesaBianchi{B: 0.5})),
		} {
			// At least 8 steps, so that one step's error would feed the next.
			o := sim.Options{D: d, Runs: check.ByTier(env, 5000, 100000), Workers: env.Workers}
			o.Times = []float64{max(1, 8/float64(d))}
			label := fmt.Sprint(p.Rule)
			a, b, err := study.BothEngines(ctx, env, label, reduced, p, o)
			if err != nil {
				return nil, err
			}
			for _, q := range model.Quantities()[:model.Cost] {
				checks = append(checks,
					check.SameLaw(label+": law of "+q.String(), a[q], b[q], check.ByTier(env, 0.09, 0.02)))
			}
			checks = append(checks,
				check.SameMean(label+": mean error", a[model.Error], b[model.Error], check.ByTier(env, 0.2, 0.05)))
		}
		return checks, nil
	}
}
