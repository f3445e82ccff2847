// Package proptest seeds property tests, and draws their inputs across scales.
// Only test files import it, and only they import rapid.
package proptest

import (
	"flag"
	"math"
	"os"
	"testing"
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

// Spread maps a drawn integer to a number that is uniform on (lo, hi). Rapid's
// own floats crowd around 0 and the ends. Use it with rapid.Uint64.
func Spread(draw uint64, lo, hi float64) float64 {
	const golden = 0x9e3779b97f4a7c15 // Multiples of 2⁶⁴/φ fill the range evenly, even for small draws.
	return lo + (hi-lo)*(float64((draw+1)*golden>>12)+0.5)*0x1p-52
}

// LogSpread is [Spread] on a logarithmic scale, for 0 < lo < hi.
func LogSpread(draw uint64, lo, hi float64) float64 {
	return math.Exp(Spread(draw, math.Log(lo), math.Log(hi)))
}
