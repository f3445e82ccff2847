package verify_test

import (
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/margincheck/margincheck/internal/num/stats"
	"github.com/margincheck/margincheck/internal/proptest"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/model/modeltest"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/theory"
)

func TestMain(m *testing.M) { proptest.Main(m) }

// In a huge dimension the state barely moves over a block of steps, so the
// change over the block estimates the drift at the start.
func TestDriftIsTheMeanChangeInOneStep(t *testing.T) {
	const d, steps, runs = 1 << 36, 400, 100
	z := stats.Critical(1e-3/(1000*6), runs) // shared among up to 1000 draws of 6 quantities
	rapid.Check(t, func(t *rapid.T) {
		const features = model.Flips | model.Probit | model.VaryingRate | model.Decaying | model.StatefulRule
		p := modeltest.Problem(features).Draw(t, "problem")
		want, err := theory.Drift(p, p.Start())
		if err != nil {
			t.Fatal(err)
		}
		const span = float64(steps) / d
		got, err := sim.Ensemble(t.Context(), p,
			sim.Options{D: d, Runs: runs, Times: []float64{0, span}, Seed: rapid.Uint64().Draw(t, "seed")})
		if err != nil {
			t.Fatal(err)
		}
		for _, q := range model.Quantities() {
			rate, se := (got.Mean[1].Get(q)-got.Mean[0].Get(q))/span, got.SE[1].Get(q)/span
			// Rare events are Poisson, and a sample may hold none. Allow z² of them, each of at most this size.
			event := (1 + p.Eta) * (1 + p.Eta) * (1 + p.Q0 + 1/math.Sqrt(p.Q0))
			if !(math.Abs(rate-want.Get(q)) <= z*se+z*z*event/(steps*runs)) {
				t.Fatalf("%+v: %s changes at %g ± %.2g, and its drift is %g", p, q, rate, se, want.Get(q))
			}
		}
	})
}
