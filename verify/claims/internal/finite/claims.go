// Package finite holds the claims about the mean of runs at finite d.
package finite

import (
	"fmt"
	"math"

	"github.com/margincheck/margincheck/internal/reference"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/theory"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

// Claims returns the claims of this area.
func Claims() []verify.Claim { return []verify.Claim{referenceClaim(), meanClaim()} }

func referenceClaim() verify.Claim {
	return claim.Reference(verify.Claim{
		ID: "finite/reference", Source: "golden/reference/bias.json",
		Statement: "The 1/d term of the mean matches an independent implementation to 1e-4, " +
			"with label noise, decay and a rate schedule too.",
		Sides: [2]string{"our equation for the bias", "values computed elsewhere"},
	}, referenceTest, 0.1)
}

func referenceTest(t *claim.T, change claim.Change) {
	for _, c := range claim.Must(reference.Load[[]reference.BiasCase]("bias.json")) {
		bias := claim.Must(theory.Bias(t.Ctx, t.Problem(c.Setting, c.T, change), []float64{c.T}))
		for _, q := range claim.Independent {
			t.Add(check.Close(fmt.Sprintf("%v: %v", c.Setting, q),
				bias[0].Get(q), c.Bias[q.String()], 1e-4, "the accuracy of the reference"))
		}
	}
}

// In this problem each of the three terms of the bias is large beside the spread of a run.
const threshold, horizon = 2.0, 2.0

var problem = model.Problem{
	Rule: model.Adatron{}, Policy: model.KOverT{K: threshold}, Eta: 2, Delta: 0.1, M0: 0.3, Q0: 1,
}

func meanClaim() verify.Claim {
	return claim.New(verify.Claim{
		ID: "finite/mean", Source: "Gast and Van Houdt, with two terms derived here",
		Statement: "The mean of SGD at d = 8, 16 and 32 has the predicted term in 1/d, " +
			"and what is left falls as 1/d².",
		Sides: [2]string{"the equation for the bias", "SGD at small d"},
	}, meanTest, nil, map[string]*weights{
		"the 1/d term of the drift left out":   {euler: 1, hessian: 1},
		"the error of Euler's method left out": {nextOrder: 1, hessian: 1},
		"the Hessian left out":                 {nextOrder: 1, euler: 1},
	})
}

func meanTest(t *claim.T, wrong *weights) {
	times, runs := []float64{horizon}, check.ByTier(t.Env, 200_000, 2_000_000)
	limit, bias := t.LimitAt(problem, horizon), claim.Must(theory.Bias(t.Ctx, problem, times))[0]
	if wrong != nil {
		bias = wrong.reweigh(bias, limit)
	}
	scaled := map[model.Quantity][]check.Sampled{} // d·(mean − limit), at each d
	for _, d := range []float64{8, 16, 32} {
		summary := t.Ensemble(problem, sim.Options{D: int(d), Runs: runs, Times: times, Seed: t.Seed})
		for _, q := range claim.Independent {
			gap := summary.Mean[0].Get(q) - limit.Get(q)
			scaled[q] = append(scaled[q], check.Sampled{Value: d * gap, SE: d * summary.SE[0].Get(q), Runs: runs})
		}
	}
	for _, q := range claim.Independent {
		resolution := check.ByTier(t.Env, 0.4, 0.15)
		measured := extrapolate(scaled[q])
		t.Add(measured.Agrees("d times the bias of "+q.String(), bias.Get(q), resolution))
	}
	measurable := []model.Quantity{model.Queries, model.Error} // The others leave too small a remainder.
	for _, q := range measurable[:check.ByTier(t.Env, 1, 2)] {
		slope := remainderSlope(scaled[q], bias.Get(q))
		t.Add(slope.Agrees("power of d in the remainder of "+q.String(), -2, 1))
	}
}

// extrapolate returns the value at 1/d = 0 of the parabola in 1/d through the values at d, 2d and 4d.
// The next power is taken to add at most a quarter of what the last one changed.
func extrapolate(x []check.Sampled) check.Sampled {
	line, parabola := 2*x[2].Value-x[1].Value, (8*x[2].Value-6*x[1].Value+x[0].Value)/3
	return check.Sampled{
		Value: parabola, SE: math.Hypot(math.Hypot(8*x[2].SE, 6*x[1].SE), x[0].SE) / 3, Runs: x[0].Runs,
		Systematic: math.Abs(parabola-line) / 4,
	}
}

// remainderSlope returns the power of d with which mean − limit − b/d falls from d = 8 to 16.
// A term in 1/d³ with twice the coefficient of that in 1/d² would tilt it by 0.15.
func remainderSlope(x []check.Sampled, b float64) check.Sampled {
	first, second := x[0].Value-b, x[1].Value-b
	return check.Sampled{
		Value: math.Log2(math.Abs(second/first)) - 1, SE: math.Hypot(x[0].SE/first, x[1].SE/second) / math.Ln2,
		Runs: x[0].Runs, Systematic: 0.15,
	}
}
