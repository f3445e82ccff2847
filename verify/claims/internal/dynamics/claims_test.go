package dynamics

import (
	"testing"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
	"github.com/margincheck/margincheck/verify/claimtest"
)

func TestClaims(t *testing.T) { claimtest.Run(t, Claims()) }

// A planted fault proves nothing if its stand-in would fail anyway. At a tiny η neither flaw has any effect.
func TestStandInsAgreeWhereTheirFlawsCannotMatter(t *testing.T) {
	p := from(0.3, 1, problem(model.Adatron{}, 1e-5, model.Inner{K: 1}))
	checks, err := claim.On(func(t *claim.T, _ any) {
		slow, right := claim.Must(slowLimit(t.Ctx, p, []float64{2})).Points[0], t.LimitAt(p, 2)
		for _, q := range model.Quantities() {
			t.Add(check.Close(q.String(), slow.Get(q), right.Get(q), 1e-8, "the term in η²"))
		}
		o := sim.Options{D: 3, Runs: 5000, Times: []float64{2}}
		for name, wrong := range claim.WrongChains {
			chain, referee := t.Sample(name, sim.Reduced, wrong, p, o), t.Sample("vector", sim.Vector, sim.Each, p, o)
			t.SameLaw(chain[0], referee[0], 0.09, model.Overlap, model.Queries, model.Mistakes)
		}
	}, nil)(t.Context(), verify.Env{Seed: 1})
	if verify.Overall(checks) != verify.Pass || err != nil {
		t.Errorf("error %v, checks %+v", err, checks)
	}
}
