package laws

import (
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

// stretch is a problem, and the times over which its cost is fitted.
type stretch struct {
	problem model.Problem
	times   []float64
}

// forms holds the runs that are said to have a logarithmic cost, and those said to have a power.
type forms struct{ logarithm, power stretch }

func formsClaim() verify.Claim {
	adatron := stretch{myopic(model.Adatron{}, 2, 0.1), []float64{1e3, 1e6, 1e9}}
	logistic := stretch{myopic(model.Logistic{}, 1, 0.1), []float64{100, 600, 3600}}
	return claim.New(verify.Claim{
		ID: "laws/logarithm-or-power", Source: claim.Derived,
		Statement: "The runs alone reject a power law for Adatron's cost, and a logarithm for the logistic cost.",
		Sides:     [2]string{"the wrong form of law", "the exponent fitted to SGD"},
	}, rejectWrongForms, forms{adatron, logistic}, map[string]forms{
		"logistic runs passed off as Adatron's": {logistic, logistic},
		"Adatron runs passed off as logistic":   {adatron, adatron},
	})
}

func rejectWrongForms(t *claim.T, f forms) {
	const leastPower = 0.1
	slow, fast := f.logarithm.costExponent(t, "logarithmic"), f.power.costExponent(t, "power")
	fast.Value = -fast.Value
	t.Add(
		slow.Below("Adatron: the exponent of the cost, against the least power", leastPower),
		fast.Below("logistic: minus the exponent of the cost, against the least power", -leastPower))
}

func (s stretch) costExponent(t *claim.T, label string) check.Sampled {
	o := sim.Options{
		D: check.ByTier(t.Env, 24, 200), Runs: 40, Times: s.times, Engine: sim.Event, Seed: check.Seed(t.Env, label),
	}
	var costs [][]float64
	t.Each(s.problem, o, func(run []model.Point) {
		cost := make([]float64, len(run))
		for i, point := range run {
			cost[i] = point.Cost
		}
		costs = append(costs, cost)
	})
	g := claim.Must(verify.FitGrowth(s.times, costs))
	return check.Sampled{Value: g.Exponent, SE: g.ExponentSE, Runs: o.Runs}
}
