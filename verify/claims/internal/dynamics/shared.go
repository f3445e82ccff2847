package dynamics

import (
	"context"
	"fmt"
	"math"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/internal/num/stats"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
)

// An error in a rule or a policy would reach both the ODE and SGD, and cancel.
func sharedClaims() []verify.Claim {
	return []verify.Claim{{
		ID:        "shared/rule-loss",
		Statement: "The gain of each rule is minus the slope of its loss.",
		Source:    "the definition of SGD",
		Sides:     [2]string{"the gain", "finite differences of the loss"},
		Test: gainAgainstLoss(model.Adatron{}, model.Perceptron{}, model.Hebb{}, model.Logistic{}, model.Hinge{},
			model.KinouchiCaticha{}.At(stateAt(0.7, 2)), model.KinouchiCaticha{Noise: someNoise}.At(stateAt(0.7, 2))),
		Faults: []verify.Fault{{Name: "a wrong sign of h", Test: gainAgainstLoss(mirrored{model.Logistic{}})}},
	}, {
		ID:        "shared/myopic-cost",
		Statement: "The myopic policy queries exactly when the chance of a mistake exceeds the price Δ.",
		Source:    "Cui, Mignacco and Mori (arXiv:2610.23477), the myopic policy for the cost",
		Sides:     [2]string{"the policy", "sampled mistakes"},
		Test:      myopicAgainstOutcomes(model.Noise{}, myopicUnder(model.Noise{})),
		Faults: []verify.Fault{
			{Name: "a threshold without √q", Test: myopicAgainstOutcomes(model.Noise{}, myopicWithoutNorm)},
		},
	}}
}

type mirrored struct{ model.Rule }

func (m mirrored) Gain(h float64) float64 { return m.Rule.Gain(-h) }

func gainAgainstLoss(rules ...model.Rule) verify.Test {
	return func(context.Context, verify.Env) (checks []verify.Check, _ error) {
		const step = 0x1p-17
		for _, rule := range rules {
			for _, h := range []float64{-40, -3, -0.75, -0x1p-10, 0x1p-10, 0.75, 3, 40} {
				slope := (rule.Loss(h+step) - rule.Loss(h-step)) / (2 * step)
				tolerance := step*step + 0x1p-51*(1+math.Abs(rule.Loss(h)))/step
				checks = append(checks,
					check.Close(fmt.Sprintf("%v at h = %.3g", rule, h), rule.Gain(h), -slope, tolerance,
						"the truncation and rounding of a central difference"))
			}
		}
		return checks, nil
	}
}

// myopicUnder returns the myopic policy that expects this noise, at each price.
func myopicUnder(noise model.Noise) func(delta float64) model.Policy {
	return func(delta float64) model.Policy { return model.MyopicCost(delta, noise) }
}

func myopicWithoutNorm(delta float64) model.Policy {
	right := model.MyopicCost(delta, model.Noise{})
	return model.PolicyFunc(func(s model.State, margin float64) float64 {
		return right.Prob(s, margin*math.Sqrt(s.Norm2))
	})
}

func myopicAgainstOutcomes(noise model.Noise, myopic func(delta float64) model.Policy) verify.Test {
	return func(_ context.Context, env verify.Env) (checks []verify.Check, _ error) {
		const halfWidth = 0.05 // of the strip around the threshold, relative to it
		source := rng.New(env.Seed)
		for _, c := range []struct{ angle, q, delta float64 }{{0.5, 2, 0.1}, {1, 0.3, 0.3}, {2.2, 1.5, 0.7}} {
			policy, s := myopic(c.delta), stateAt(c.angle, c.q)
			excess := func(margin float64) float64 { return policy.Prob(s, margin) - 0.5 }
			threshold, err := numeric.Root(excess, 0, 10, 1e-9)
			if err != nil {
				return nil, err
			}
			var queried, skipped, strip stats.Moments
			for range check.ByTier(env, 500_000, 10_000_000) {
				field := source.Normal()
				margin, wrong := s.Overlap*field+s.Perp*source.Normal(), 0.0
				if margin*noisyLabel(source, noise, field) < 0 {
					wrong = 1
				}
				if policy.Prob(s, margin) == 1 {
					queried.Add(1 - wrong)
				} else {
					skipped.Add(wrong)
				}
				if math.Abs(math.Abs(margin)/threshold-1) < halfWidth {
					strip.Add(wrong)
				}
			}
			atThreshold := check.MeanOf(strip)
			atThreshold.Systematic = halfWidth * halfWidth // The first-order change across the strip cancels.
			checks = append(checks, check.Prefixed(fmt.Sprintf("θ = %g, Δ = %g", c.angle, c.delta), []verify.Check{
				atThreshold.Agrees("mistake rate at the threshold", c.delta, check.ByTier(env, 0.04, 0.01)),
				check.MeanOf(queried).Below("success rate where it queries", 1-c.delta),
				check.MeanOf(skipped).Below("mistake rate where it does not", c.delta),
			})...)
		}
		return checks, nil
	}
}
