package laws

import (
	"fmt"
	"math"

	"github.com/margincheck/margincheck/asymptotics"
	"github.com/margincheck/margincheck/internal/study/laws"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

// stalling is a K, and the sizes at which its stalled runs are counted.
type stalling struct {
	k     float64
	sizes []laws.Size
}

func stallClaims() []verify.Claim {
	return []verify.Claim{
		claim.New(verify.Claim{
			ID: "laws/k-over-t-stall", Source: claim.Derived, FullOnly: true,
			Statement: "Below the critical K the rule K/t stalls and its cost is linear; " +
				"above it the cost is logarithmic.",
			Sides: [2]string{"the critical K in closed form", "the ODE to t = 1e30, and SGD to t = 1e12"},
		}, bracketCritical, 1, map[string]float64{"the critical K 4% too high": 1.04}),
		claim.New(verify.Claim{
			ID: "laws/k-over-t-stalled-fraction", Source: claim.Derived, FullOnly: true,
			Statement: "Just above the critical K some runs stall, and their fraction falls as d grows.",
			Sides:     [2]string{"the law, in which nothing stalls", "SGD at growing d"},
		}, stallsThinOut, stalling{8, sizes(100, 600, 300, 400, 1000, 150)}, map[string]stalling{
			"K below the critical one": {7.3, sizes(16, 600, 300, 200)},
		}),
	}
}

func kOverTProblem(k float64) model.Problem {
	return problem(model.Adatron{}, model.KOverT{K: k}, 2, 0.1)
}

func bracketCritical(t *claim.T, factor float64) {
	critical := claim.Must(asymptotics.CriticalKOverT(2, 0.1, 0))
	// The nearer K is to the critical one, the later the stall, so SGD gets a wider bracket.
	for _, side := range []struct{ ode, sgd, stalled float64 }{{0.97, 0.9, 1}, {1.03, 1.1, 0}} {
		k := factor * critical.Threshold
		exponent := laws.CostExponent(t.Limit(kOverTProblem(side.ode*k), 1e28, 1e29, 1e30).Points)
		fraction := stalledFraction(t, side.sgd*k, laws.Size{D: 1000, Runs: 20})
		t.Add(
			check.Close(fmt.Sprintf("exponent of the ODE's cost at %g of the critical K", side.ode),
				exponent, side.stalled, 0.01, "the drift that is allowed in a named growth"),
			majority(fmt.Sprintf("runs at %g of the critical K that go against it", side.sgd),
				math.Abs(fraction.Value-side.stalled), fraction.Runs))
	}
}

// majority checks that at most one run in 20 is an exception. Of 20 runs, with that
// chance each, more than 8 would be exceptions less than once in 1e6 times.
func majority(name string, exceptions float64, runs int) verify.Check {
	c := check.AtMost(name, exceptions, 0.05, 0.35, fmt.Sprintf("the binomial tail of %d runs", runs))
	c.Statistical = true
	return c
}

// stalledFraction counts the runs that cannot reach t = 1e12 in 1000 d events,
// which is nearly five times what the law needs.
func stalledFraction(t *claim.T, k float64, size laws.Size) check.Sampled {
	s := t.Ensemble(kOverTProblem(k), sim.Options{
		D: size.D, Runs: size.Runs, Times: []float64{1e12}, MaxEvents: 1000 * int64(size.D), AllowStalls: true,
		Seed: check.Seed(t.Env, fmt.Sprint(k)),
	})
	n, stalled := float64(size.Runs), float64(s.Stalled[0])
	padded := (stalled + 2) / (n + 4) // Agresti and Coull's, so that a count of 0 still has an error
	return check.Sampled{Value: stalled / n, SE: math.Sqrt(padded * (1 - padded) / n), Runs: size.Runs}
}

func stallsThinOut(t *claim.T, s stalling) {
	first := stalledFraction(t, s.k, s.sizes[0])
	for _, size := range s.sizes[1:] {
		fraction := stalledFraction(t, s.k, size)
		fraction.SE = math.Hypot(fraction.SE, first.SE)
		t.Add(fraction.Below(fmt.Sprintf("stalled at d = %d against d = %d", size.D, s.sizes[0].D), first.Value))
	}
}
