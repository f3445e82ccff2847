package model

import (
	"cmp"
	"fmt"
	"strings"
)

// Noise corrupts the label of a sample whose teacher's field is λ = β·x/√d:
//
//	y = sign(λ + σζ), with a fresh ζ ~ N(0, 1), then negated with probability ρ.
//
// Updates and mistakes use that y. The zero value is no noise.
type Noise struct {
	Flip  float64 // ρ, from 0 to below ½
	Sigma float64 // σ, from 0 to 1e6
}

// String returns "none", "flip:ρ", "probit:σ" or both.
func (n Noise) String() string {
	var parts []string
	if n.Flip != 0 {
		parts = append(parts, fmt.Sprintf("flip:%g", n.Flip))
	}
	if n.Sigma != 0 {
		parts = append(parts, fmt.Sprintf("probit:%g", n.Sigma))
	}
	return cmp.Or(strings.Join(parts, ","), "none")
}

// Validate reports a ρ or a σ out of range.
func (n Noise) Validate() error {
	return cmp.Or(
		require(0 <= n.Flip && n.Flip < 0.5, "label-noise", n,
			"the chance of a flip must be at least 0 and below 1/2, where a label says nothing"),
		require(0 <= n.Sigma && n.Sigma <= 1e6, "label-noise", n,
			"the standard deviation of probit noise must be from 0 to 1e6"),
	)
}
