// Package kernels holds the claims that a result does not depend on the kernel
// that computed it. Each claim covers every kernel that the CPU can run.
package kernels

import "github.com/margincheck/margincheck/verify"

// singleFrom is a dimension at which the vector kernels draw in single precision.
const singleFrom = 64

// Claims returns the claims of this area.
func Claims() []verify.Claim {
	return append([]verify.Claim{sameLawClaim(), lanesClaim()}, limitClaims()...)
}
