package dynamics

import (
	"fmt"
	"math"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/internal/num/stats"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

// An error in a rule or a policy would reach both the ODE and SGD, and cancel.
func sharedClaims() []verify.Claim {
	rules := []model.Rule{
		model.Adatron{}, model.Perceptron{}, model.Hebb{}, model.Logistic{}, model.Hinge{},
		model.KinouchiCaticha{}.At(stateAt(0.7, 2)), model.KinouchiCaticha{Noise: someNoise}.At(stateAt(0.7, 2)),
	}
	return []verify.Claim{
		claim.New(verify.Claim{
			ID: "shared/rule-loss", Source: "the definition of SGD",
			Statement: "The gain of each rule is minus the slope of its loss.",
			Sides:     [2]string{"the gain", "finite differences of the loss"},
		}, gainAgainstLoss, rules, map[string][]model.Rule{"a wrong sign of h": {mirrored{model.Logistic{}}}}),
		claim.New(verify.Claim{
			ID:        "shared/myopic-cost",
			Source:    "Cui, Mignacco and Mori (arXiv:2610.23477), the myopic policy for the cost",
			Statement: "The myopic policy queries exactly when the chance of a mistake exceeds the price Δ.",
			Sides:     [2]string{"the policy", "sampled mistakes"},
		}, labels{}.againstMyopic, model.MyopicCost, map[string]myopic{"a threshold without √q": myopicWithoutNorm}),
	}
}

type mirrored struct{ model.Rule }

func (m mirrored) Gain(h float64) float64 { return m.Rule.Gain(-h) }

func gainAgainstLoss(t *claim.T, rules []model.Rule) {
	const step = 0x1p-17
	for _, rule := range rules {
		for _, h := range []float64{-40, -3, -0.75, -0x1p-10, 0x1p-10, 0.75, 3, 40} {
			slope := (rule.Loss(h+step) - rule.Loss(h-step)) / (2 * step)
			tolerance := step*step + 0x1p-51*(1+math.Abs(rule.Loss(h)))/step
			t.Add(check.Close(fmt.Sprintf("%v at h = %.3g", rule, h), rule.Gain(h), -slope, tolerance,
				"the truncation and rounding of a central difference"))
		}
	}
}

// myopic returns the myopic policy for a price and a noise, or a wrong one.
type myopic func(delta float64, noise model.Noise) model.Policy

func myopicWithoutNorm(delta float64, noise model.Noise) model.Policy {
	right := model.MyopicCost(delta, noise)
	return model.PolicyFunc(func(s model.State, margin float64) float64 {
		return right.Prob(s, margin*math.Sqrt(s.Norm2))
	})
}

// labels draws a teacher's labels under this noise.
type labels struct{ model.Noise }

func (l labels) draw(source *rng.Source, field float64) float64 {
	if l.Sigma > 0 {
		field += l.Sigma * source.Normal()
	}
	if l.Flip > 0 && source.Float64() < l.Flip {
		field = -field
	}
	return math.Copysign(1, field)
}

func (l labels) againstMyopic(t *claim.T, policyAt myopic) {
	const halfWidth = 0.05 // of the strip around the threshold, relative to it
	source := rng.New(t.Seed)
	for _, c := range []struct{ angle, q, delta float64 }{{0.5, 2, 0.1}, {1, 0.3, 0.3}, {2.2, 1.5, 0.7}} {
		policy, s := policyAt(c.delta, l.Noise), stateAt(c.angle, c.q)
		excess := func(margin float64) float64 { return policy.Prob(s, margin) - 0.5 }
		threshold := claim.Must(numeric.Root(excess, 0, 10, 1e-9))
		var queried, skipped, strip stats.Moments
		for range check.ByTier(t.Env, 500_000, 10_000_000) {
			field := source.Normal()
			margin := s.Overlap*field + s.Perp*source.Normal()
			wrong := numeric.Indicator(margin*l.draw(source, field) < 0)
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
		t.Under("θ = %g, Δ = %g", c.angle, c.delta).Add(
			atThreshold.Agrees("mistake rate at the threshold", c.delta, check.ByTier(t.Env, 0.04, 0.01)),
			check.MeanOf(queried).Below("success rate where it queries", 1-c.delta),
			check.MeanOf(skipped).Below("mistake rate where it does not", c.delta))
	}
}
