package laws

import (
	"context"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
)

// stretch is a problem, and the times over which its cost is fitted.
type stretch struct {
	problem model.Problem
	times   []float64
}

func controlClaim() verify.Claim {
	adatron := stretch{myopic(model.Adatron{}, 2, 0.1), []float64{1e3, 1e6, 1e9}}
	logistic := stretch{myopic(model.Logistic{}, 1, 0.1), []float64{100, 600, 3600}}
	return verify.Claim{
		ID: "laws/logarithm-or-power", Source: derived,
		Statement: "The runs alone reject a power law for Adatron's cost, and a logarithm for the logistic cost.",
		Sides:     [2]string{"the wrong form of law", "the exponent fitted to SGD"},
		Test:      rejectWrongForms(adatron, logistic),
		Faults: []verify.Fault{
			{Name: "logistic runs passed off as Adatron's", Test: rejectWrongForms(logistic, logistic)},
			{Name: "Adatron runs passed off as logistic", Test: rejectWrongForms(adatron, adatron)},
		},
	}
}

func rejectWrongForms(logarithmic, power stretch) verify.Test {
	const leastPower = 0.1
	return func(ctx context.Context, env verify.Env) ([]verify.Check, error) {
		slow, err := logarithmic.costExponent(ctx, env, "logarithmic")
		if err != nil {
			return nil, err
		}
		fast, err := power.costExponent(ctx, env, "power")
		if err != nil {
			return nil, err
		}
		fast.Value = -fast.Value
		return []verify.Check{
			slow.Below("Adatron: the exponent of the cost, against the least power", leastPower),
			fast.Below("logistic: minus the exponent of the cost, against the least power", -leastPower),
		}, nil
	}
}

func (s stretch) costExponent(ctx context.Context, env verify.Env, label string) (check.Sampled, error) {
	o := sim.Options{
		D: check.ByTier(env, 24, 200), Runs: 40, Times: s.times, Engine: sim.Event,
		Seed: check.Seed(env, label), Workers: env.Workers,
	}
	var costs [][]float64
	err := sim.Each(ctx, s.problem, o, func(_ int, run []model.Point) error {
		cost := make([]float64, len(run))
		for i, point := range run {
			cost[i] = point.Cost
		}
		costs = append(costs, cost)
		return nil
	})
	if err != nil {
		return check.Sampled{}, err
	}
	g, err := verify.FitGrowth(s.times, costs)
	return check.Sampled{Value: g.Exponent, SE: g.ExponentSE, Runs: o.Runs}, err
}
