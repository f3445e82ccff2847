package stream

import (
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

func settingsClaim() verify.Claim {
	return claim.New(verify.Claim{
		ID: "stream/settings", Source: claim.Derived,
		Statement: "With label noise, weight decay, a rate schedule and a rule that reads the state, " +
			"a Gaussian stream has the cost and the error of the engines.",
		Sides: [2]string{"the reduced engine", "a Gaussian stream"},
	}, settingsTest, claim.Unchanged, map[string]claim.Change{
		"no flips in the stream":        func(p *model.Problem) { p.Noise.Flip = 0 },
		"no probit noise in the stream": func(p *model.Problem) { p.Noise.Sigma = 0 },
		"no decay in the stream":        func(p *model.Problem) { p.Decay = 0 },
		"a constant rate in the stream": func(p *model.Problem) { p.Rate = nil },
	})
}

// twoPhase is the perceptron until one label for each dimension is bought, and then Hebb's rule.
type twoPhase struct{ model.Hebb }

func (twoPhase) Blind() bool { return true }

func (twoPhase) At(s model.State) model.Rule {
	if s.Queries < 1 {
		return model.Perceptron{}
	}
	return model.Hebb{}
}

func settingsTest(t *claim.T, inStream claim.Change) {
	p := model.Problem{
		Rule: twoPhase{}, Policy: model.Inner{K: 0.7}, Eta: 2, Delta: 0.1, Q0: 1,
		Noise: model.Noise{Flip: 0.1, Sigma: 0.5}, Rate: model.Anneal{Tau: 1, Power: 1}, Decay: 0.3,
	}
	o := sim.Options{D: 16, Runs: check.ByTier(t.Env, 2000, 30000), Seed: t.Seed}
	againstEngine(t, p, inStream, o, check.ByTier(t.Env, 0.12, 0.03), model.Queries, model.Mistakes, model.Error)
}
