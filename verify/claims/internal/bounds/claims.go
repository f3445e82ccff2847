// Package bounds holds the claims about PAC and Hoeffding bounds.
package bounds

import (
	"math"
	"slices"

	pac "github.com/margincheck/margincheck/theory/bounds"
	"github.com/margincheck/margincheck/verify"
)

const (
	hoeffding = "Hoeffding (1963)"
	pacTheory = "standard PAC theory"

	// tail is the δ at which coverage is tested.
	tail = 0.05
	// rounding is far above the relative error of either side: about 1e-16 for each
	// enumerated sample, and for each unit of |ln tail|.
	rounding       = 1e-11
	roundingReason = "rounding: about 1e-16 for each sample, and each unit of the logarithm"
)

// Claims returns the claims of this area.
func Claims() []verify.Claim {
	return slices.Concat(tailClaims(), inversionClaims(), studentClaims(), classClaims(), unionClaims())
}

// The formula's side comes as one of these, so that a fault can replace it.
type (
	tailFunc    func(b pac.Bound, n int64, epsilon float64) (float64, error)
	epsilonFunc func(b pac.Bound, n int64, tail float64) (float64, error)
	riskFunc    func(angle, flip float64) float64
)

// withGap is a wrong tail, taken at a multiple of ε.
func withGap(factor float64) tailFunc {
	return func(b pac.Bound, n int64, epsilon float64) (float64, error) { return b.Tail(n, factor*epsilon) }
}

// scaled is a wrong ε.
func scaled(factor float64) epsilonFunc {
	return func(b pac.Bound, n int64, tail float64) (float64, error) {
		epsilon, err := b.Epsilon(n, tail)
		return factor * epsilon, err
	}
}

// forOneClassifier is a wrong ε, without ln |F|.
func forOneClassifier(b pac.Bound, n int64, tail float64) (float64, error) {
	b.ClassSize = 1
	return b.Epsilon(n, tail)
}

// withoutShrinking is a wrong risk, which forgets that a flip can also put a mistake right.
func withoutShrinking(angle, flip float64) float64 { return flip + angle/math.Pi }

// logRatio returns ln(a/b), which is 0 if both are.
func logRatio(a, b float64) float64 {
	if a == b {
		return 0
	}
	return math.Log(a / b)
}
