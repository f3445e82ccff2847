// Package selftrain holds the claims about self-training with anchored confidence.
package selftrain

import (
	"math"
	"slices"

	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/internal/selftrain"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
)

const (
	paper         = "Joo and Klabjan (2024)"
	reconstructed = paper + "; partly reconstructed here"
)

// Claims returns the claims of this area.
func Claims() []verify.Claim {
	claims := slices.Concat(trainingClaims(), []verify.Claim{calibrationClaim()}, tailClaims())
	return append(claims, noiseClaim(), referenceClaim(), experimentClaim())
}

// rounding is a relative error that covers some thousands of operations.
const rounding = 1e-12

func toRounding(name string, got, want float64) verify.Check {
	return check.Close(name, got, want, rounding*math.Abs(want), "rounding")
}

// normals returns a matrix of independent normal entries.
func normals(r *rng.Source, rows, columns int, sd float64) [][]float64 {
	m := selftrain.Zeros(rows, columns)
	for _, row := range m {
		for j := range row {
			row[j] = sd * r.Normal()
		}
	}
	return m
}
