// Package modeltest generates problems for property tests with [rapid]:
//
//	rapid.Check(t, func(t *rapid.T) {
//		p := modeltest.Problem(model.Flips | model.Decaying).Draw(t, "problem")
//		horizon := modeltest.Horizon().Draw(t, "horizon")
//		…
//	})
//
// A failure shrinks towards Adatron, every label, q0 = 1 and a short horizon.
// What a seed draws may change between releases.
package modeltest

import (
	"pgregory.net/rapid"

	"github.com/margincheck/margincheck/internal/draw"
	"github.com/margincheck/margincheck/internal/proptest"
	"github.com/margincheck/margincheck/model"
)

// Problem generates problems that have a limit. The rules are built in, kinked
// or formulas. The policies are built in or formulas; dense or sparse; sharp or
// smooth; and may read the time or the state. q0 is from 1e-4 to 1e4, and η from 0.1 to 2.
//
// Each of the features is present in some of the problems, and no other in any.
// So 0 gives the paper's setting, and ^model.Feature(0) every setting.
func Problem(features model.Feature) *rapid.Generator[model.Problem] {
	uniform := proptest.Uniform(0, 1)
	return rapid.Custom(func(t *rapid.T) model.Problem {
		return draw.Problem(func() float64 { return uniform.Draw(t, "u") }, features)
	})
}

// Horizon generates times from 0.01 to 100, evenly in the logarithm.
func Horizon() *rapid.Generator[float64] { return proptest.LogUniform(0.01, 100) }
