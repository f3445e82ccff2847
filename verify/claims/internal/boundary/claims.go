// Package boundary holds the claims about decision boundaries in score and uncertainty.
package boundary

import (
	"slices"

	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
)

const (
	paper         = "Arora, Merugu, Saladi and Rastogi (2023)"
	reconstructed = paper + "; reconstructed here"
)

// Claims returns the claims of this area.
func Claims() []verify.Claim {
	claims := slices.Concat(positivityClaims(), rowClaims(), searchClaims(), exampleClaims())
	return append(claims, referenceClaim(), experimentClaim())
}

func exactly(name string, got, want int) verify.Check {
	return check.Close(name, float64(got), float64(want), 0, "whole numbers, so exact")
}
