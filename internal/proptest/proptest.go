// Package proptest seeds property tests, and draws their inputs across scales.
// It imports only model, so that nearly any package's tests can use it.
package proptest

import (
	"flag"
	"math"
	"os"
	"testing"

	"pgregory.net/rapid"
)

// Main runs a package's tests with rapid on a fixed seed, unless RAPID_SEED or
// -rapid.seed sets another. Call it from TestMain.
func Main(m *testing.M) {
	if os.Getenv("RAPID_SEED") == "" {
		if err := flag.Set("rapid.seed", "1"); err != nil {
			panic("proptest.Main needs a test file that imports rapid: " + err.Error())
		}
	}
	os.Exit(m.Run())
}

// Uniform generates numbers evenly on (lo, hi), and shrinks towards lo. Rapid's
// own floats and integers crowd around 0 and the ends, so it draws fair bits.
func Uniform(lo, hi float64) *rapid.Generator[float64] {
	const bits = 24
	bit := rapid.Bool()
	return rapid.Custom(func(t *rapid.T) float64 {
		u := math.Ldexp(0.5, -bits)
		for i := range bits {
			if bit.Draw(t, "bit") {
				u += math.Ldexp(0.5, -i)
			}
		}
		return lo + (hi-lo)*u
	})
}

// LogUniform is [Uniform] on a logarithmic scale, for positive lo and hi.
func LogUniform(lo, hi float64) *rapid.Generator[float64] {
	return rapid.Map(Uniform(math.Log(lo), math.Log(hi)), math.Exp)
}
