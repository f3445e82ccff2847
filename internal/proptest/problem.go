package proptest

import (
	"math"

	"github.com/margincheck/margincheck/model"
)

// Problem draws a built-in rule and policy, and a start, across scales. The
// function draw returns a named rapid.Uint64.
func Problem(draw func(name string) uint64) model.Problem {
	rules := []model.Rule{model.Adatron{}, model.Perceptron{}, model.Hebb{}, model.Logistic{}}
	p := model.Problem{
		Rule: rules[int(Spread(draw("rule"), 0, float64(len(rules))))],
		Eta:  LogSpread(draw("eta"), 0.1, 2), Delta: Spread(draw("delta"), 0.01, 0.49), Q0: LogSpread(draw("q0"), 0.1, 30),
	}
	p.M0 = math.Sqrt(p.Q0) * math.Cos(LogSpread(draw("angle"), 0.1, 3))
	k := math.Sqrt(p.Q0) * LogSpread(draw("threshold"), 0.05, 3)
	policies := []model.Policy{
		model.All{}, model.Random{P: k / (1 + k)}, model.Inner{K: k}, model.Band{Lo: k / 2, Hi: k},
		model.KOverT{K: k}, model.CesaBianchi{B: k}, model.Exp{G: 1 / k}, model.MyopicCost(p.Delta),
	}
	p.Policy = policies[int(Spread(draw("policy"), 0, float64(len(policies))))]
	return p
}
