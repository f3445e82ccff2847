package sim_test

import (
	"testing"

	"github.com/margincheck/margincheck/internal/catalog"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
)

// Step i, counted from 0, happens at t = i/d. So at d = 10 three steps come before t = 0.25.
func TestAPolicySeesTheTimeOfItsOwnStep(t *testing.T) {
	formula, _, err := catalog.WithPolicy(t.Context(), adatronWith(nil), "expr:t < 0.25", 1)
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range []model.Problem{formula, adatronWith(model.PolicyFunc(formula.Policy.Prob))} {
		for _, engine := range []sim.Engine{sim.Vector, sim.Reduced, sim.Event} {
			for _, run := range runsOf(t, p, sim.Options{D: 10, Runs: 40, Times: []float64{1}, Engine: engine}) {
				if run[0].Queries != 0.3 {
					t.Fatalf("%T on the %s engine: Q = %g, want 0.3", p.Policy, engine, run[0].Queries)
				}
			}
		}
	}
}
