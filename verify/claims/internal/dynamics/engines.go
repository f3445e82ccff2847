package dynamics

import (
	"fmt"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

func engineClaims() (claims []verify.Claim) {
	for _, d := range []int{2, 3, 8, 50} {
		claims = append(claims, claim.New(verify.Claim{
			ID: fmt.Sprintf("engines/reduced-d%d", d), Source: claim.Derived,
			Statement: fmt.Sprintf("At d = %d, the reduced and vector engines give one distribution of results.", d),
			Sides:     [2]string{"the chain of (m, b)", "SGD on d-dimensional vectors"},
		}, sameLaw(d), sim.Each, claim.WrongChains))
	}
	return claims
}

func sameLaw(d int) claim.Test[claim.Simulator] {
	return func(t *claim.T, reduced claim.Simulator) {
		// At least 8 steps, so that one step's error would feed the next.
		o := sim.Options{D: d, Runs: check.ByTier(t.Env, 5000, 100000), Times: []float64{max(1, 8/float64(d))}}
		for _, p := range []model.Problem{
			from(0.3, 1, problem(model.Adatron{}, 2, model.Inner{K: 1})),
			from(0.5, 2, problem(model.Logistic{}, 2, model.MyopicCost(0.3, model.Noise{}))),
			from(-0.2, 0.5, problem(model.Perceptron{}, 1, model.CesaBianchi{B: 0.5})),
		} {
			t := t.Under("%v", p.Rule)
			a := t.Sample(fmt.Sprint(p.Rule, " reduced"), sim.Reduced, reduced, p, o)[0]
			b := t.Sample(fmt.Sprint(p.Rule, " vector"), sim.Vector, sim.Each, p, o)[0]
			t.SameLaw(a, b, check.ByTier(t.Env, 0.09, 0.02), claim.Independent...)
			t.Add(check.SameMean("mean error", a[model.Error], b[model.Error], check.ByTier(t.Env, 0.2, 0.05)))
		}
	}
}
