package laws

import (
	"fmt"
	"sort"

	"github.com/margincheck/margincheck/asymptotics"
	"github.com/margincheck/margincheck/internal/study/laws"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

func criticalClaim() verify.Claim {
	return claim.New(verify.Claim{
		ID: "laws/noise-critical", Source: claim.Derived, FullOnly: true,
		Statement: "The laws under noise end where they say: at the critical η and ητ, and where A changes sign.",
		Sides:     [2]string{"where the closed forms give a law", "the exponent of the ODE's error"},
	}, bracketEnds, 1, map[string]float64{"the ends 10% too low": 0.9})
}

// bracketEnds solves the ODE on both sides of each end. The factor moves the ends.
func bracketEnds(t *claim.T, factor float64) {
	adatron := func(eta float64) model.Problem { return noisy(model.Adatron{}, nil, eta, 0.25, flips) }
	cooled := func(n float64) model.Problem { return annealed(underProbit(model.Adatron{}, 2), n/2) }
	logistic := func(delta float64) model.Problem { return noisy(model.Logistic{}, nil, 20, delta, flips) }
	flipped, restored := claim.Must(asymptotics.Of(adatron(1), nil)), claim.Must(asymptotics.Of(cooled(40), nil))
	eta, n := factor*flipped.Value("critical_eta"), factor*restored.Value("critical_eta_tau")
	delta := factor * leastPrice(logistic)
	for _, side := range []struct {
		model.Problem
		end, exponent float64
	}{
		{adatron(0.95 * eta), 1e8, -1},
		{adatron(1.05 * eta), 800, 0}, // Later, q overflows.
		{cooled(1.25 * n), 1e12, -0.5},
		{cooled(0.75 * n), 1e12, -0.75 / 2}, // The start is forgotten only as θ² ~ t^(−ητ/critical).
		{logistic(1.02 * delta), 1e12, -1.0 / 3},
		{logistic(0.98 * delta), 1e12, 0},
	} {
		exponent := laws.ErrorExponent(t.Limit(side.Problem, side.end/2, side.end).Points)
		t.Add(check.Close(fmt.Sprint(labelOf(side.Problem), ": exponent of the error"), exponent, side.exponent,
			0.01, "the drift that is allowed in a named growth"))
	}
}

// leastPrice bisects for the Δ above which a problem has a law.
func leastPrice(at func(delta float64) model.Problem) float64 {
	const prices, step = 4096, 0.4 / 4096
	return step * float64(sort.Search(prices, func(i int) bool {
		_, err := asymptotics.Of(at(step*float64(i)), nil)
		return err == nil
	}))
}
