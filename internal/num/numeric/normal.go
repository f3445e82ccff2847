// Package numeric holds general numerics that know nothing of learning, so
// both sides of a claim may use them.
package numeric

import (
	"math"

	"gonum.org/v1/gonum/mathext"
)

// NormalPDF returns the standard normal density φ(x).
func NormalPDF(x float64) float64 { return math.Exp(-x*x/2) / (math.Sqrt2 * math.SqrtPi) }

// NormalCDF returns Φ(x). Take an upper tail as Φ(−x), which keeps its digits.
func NormalCDF(x float64) float64 { return math.Erfc(-x/math.Sqrt2) / 2 }

// NormalQuantile returns Φ⁻¹(p), or NaN for p outside [0, 1].
func NormalQuantile(p float64) float64 {
	if !(0 <= p && p <= 1) {
		return math.NaN()
	}
	return mathext.NormalQuantile(p)
}

// Finite reports whether x is neither NaN nor infinite.
// The shorter x−x == 0 is wrong on arm64, which may fuse a product x into the subtraction.
func Finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }
