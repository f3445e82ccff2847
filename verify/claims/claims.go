// Package claims is the registry of everything that margincheck verifies. It
// feeds go test, the verify command and docs/claims.md.
package claims

import (
	"slices"

	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/claims/internal/boundary"
	"github.com/margincheck/margincheck/verify/claims/internal/bounds"
	"github.com/margincheck/margincheck/verify/claims/internal/calibration"
	"github.com/margincheck/margincheck/verify/claims/internal/control"
	"github.com/margincheck/margincheck/verify/claims/internal/dynamics"
	"github.com/margincheck/margincheck/verify/claims/internal/finite"
	"github.com/margincheck/margincheck/verify/claims/internal/kernels"
	"github.com/margincheck/margincheck/verify/claims/internal/laws"
	"github.com/margincheck/margincheck/verify/claims/internal/mixture"
	"github.com/margincheck/margincheck/verify/claims/internal/network"
	"github.com/margincheck/margincheck/verify/claims/internal/policies"
	"github.com/margincheck/margincheck/verify/claims/internal/selftrain"
	"github.com/margincheck/margincheck/verify/claims/internal/stream"
	"github.com/margincheck/margincheck/verify/claims/internal/twolayer"
)

// All returns the claims of both tiers.
func All() []verify.Claim {
	return slices.Concat(
		dynamics.Claims(),
		finite.Claims(),
		kernels.Claims(),
		calibration.Claims(),
		laws.Claims(),
		control.Claims(),
		mixture.Claims(),
		policies.Claims(),
		stream.Claims(),
		bounds.Claims(),
		twolayer.Claims(),
		network.Claims(),
		boundary.Claims(),
		selftrain.Claims(),
	)
}
