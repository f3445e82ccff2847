// Package dynamics holds the claims about the ODE limit, the fluctuations
// around it, the engines, and what both sides share.
package dynamics

import (
	"slices"

	"github.com/margincheck/margincheck/verify"
)

const (
	paper   = "Cui, Mignacco and Mori (arXiv:2610.23477), the ODEs of the limit"
	derived = "derived here"
)

// Claims returns the claims of this area.
func Claims() []verify.Claim {
	return slices.Concat(limitClaims())
}
