package stream

import (
	"context"
	"math"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/sim/stream"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
)

func settingsClaim() verify.Claim {
	return verify.Claim{
		ID: "stream/settings", Source: derived,
		Statement: "With label noise, weight decay, a rate schedule and a rule that reads the state, a Gaussian stream has the cost and the error of the engines.",
		Sides:     [2]string{"the reduced engine", "a Gaussian stream"},
		Test:      settingsTest(func(*model.Problem) {}),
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

// settingsTest compares at one d, since both sides have the same law at every d.
func settingsTest(spoil func(*model.Problem)) verify.Test {
	const d, horizon = 16, 6
	return func(ctx context.Context, env verify.Env) ([]verify.Check, error) {
		p := model.Problem{
			Rule: twoPhase{}, Policy: model.Inner{K: 0.7}, Eta: 2, Delta: 0.1, Q0: 1,
			Noise: model.Noise{Flip: 0.1, Sigma: 0.5}, Rate: model.Anneal{Tau: 1, Power: 1}, Decay: 0.3,
		}
		runs := check.ByTier(env, 2000, 30000)
		engine, err := sim.Ensemble(ctx, p, sim.Options{D: d, Runs: runs, Times: []float64{horizon}, Engine: sim.Reduced, Seed: env.Seed, Workers: env.Workers})
		if err != nil {
			return nil, err
		}
		spoil(&p)
		o := stream.Options{
			Learner:  stream.Learner{Rule: p.Rule, Eta: p.Eta, Q0: p.Q0, Rate: p.Rate, Decay: p.Decay},
			Shuffles: runs, Seed: check.Seed(env, "stream"), Workers: env.Workers,
		}
		results, err := measure(ctx, stream.Gaussian{D: d, Rows: horizon * d, Noise: p.Noise}, p.Delta, o, stream.Method{Policy: p.Policy})
		if err != nil {
			return nil, err
		}
		agrees := func(q model.Quantity, got stream.Estimate, scale float64) verify.Check {
			want := engine.Mean[0].Get(q)
			both := check.Sampled{Value: scale * got.Mean, SE: math.Hypot(scale*got.SE, engine.SE[0].Get(q)), Runs: runs}
			return both.Agrees(q.String(), want, want*check.ByTier(env, 0.12, 0.03))
		}
		r := results[0]
		return []verify.Check{agrees(model.Queries, r.Queries, horizon), agrees(model.Mistakes, r.Mistakes, horizon), agrees(model.Error, *r.TestError, 1)}, nil
	}
}
