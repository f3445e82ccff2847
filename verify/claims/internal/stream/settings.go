package stream

import (
	"context"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
)

func settingsClaim() verify.Claim {
	return verify.Claim{
		ID: "stream/settings", Source: derived,
		Statement: "With label noise, weight decay, a rate schedule and a rule that reads the state, " +
			"a Gaussian stream has the cost and the error of the engines.",
		Sides: [2]string{"the reduced engine", "a Gaussian stream"},
		Test:  settingsTest(func(*model.Problem) {}),
		Faults: []verify.Fault{
			{Name: "no flips in the stream", Test: settingsTest(func(p *model.Problem) { p.Noise.Flip = 0 })},
			{Name: "no probit noise in the stream", Test: settingsTest(func(p *model.Problem) { p.Noise.Sigma = 0 })},
			{Name: "no decay in the stream", Test: settingsTest(func(p *model.Problem) { p.Decay = 0 })},
			{Name: "a constant rate in the stream", Test: settingsTest(func(p *model.Problem) { p.Rate = nil })},
		},
	}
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

func settingsTest(spoil func(*model.Problem)) verify.Test {
	p := model.Problem{
		Rule: twoPhase{}, Policy: model.Inner{K: 0.7}, Eta: 2, Delta: 0.1, Q0: 1,
		Noise: model.Noise{Flip: 0.1, Sigma: 0.5}, Rate: model.Anneal{Tau: 1, Power: 1}, Decay: 0.3,
	}
	streamed := p
	spoil(&streamed)
	return func(ctx context.Context, env verify.Env) ([]verify.Check, error) {
		o := sim.Options{D: 16, Runs: check.ByTier(env, 2000, 30000), Seed: env.Seed}
		return againstEngine(ctx, env, p, streamed, o, check.ByTier(env, 0.12, 0.03),
			model.Queries, model.Mistakes, model.Error)
	}
}
