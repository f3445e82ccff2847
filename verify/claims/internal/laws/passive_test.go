package laws

import (
	"fmt"
	"testing"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
)

// One such run among a claim's hundred would leave it unresolved.
func TestNoRunOfTheFastestRuleTurnsFromTheTeacher(t *testing.T) {
	trial := fastest(flips)
	o := sim.Options{D: trial.full.sizes[0].D, Runs: 5000, Seed: 1, Times: []float64{10}}
	err := sim.Each(t.Context(), trial.problem, o, func(i int, run []model.Point) error {
		if !(run[0].Overlap > 0) {
			return fmt.Errorf("run %d has m = %g", i, run[0].Overlap)
		}
		return nil
	})
	if err != nil {
		t.Error(err)
	}
}
