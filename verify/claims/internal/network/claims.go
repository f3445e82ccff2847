// Package network holds the claims about two-layer networks that are trained under a query policy.
package network

import (
	"slices"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

// Claims returns the claims of this area.
func Claims() []verify.Claim {
	return append(slices.Concat(limitClaims(), exactClaims()), chainClaim(), errorClaim())
}

// problem starts a network from the default, at η = 1 and Δ = 0.3.
func problem(rule model.Rule, policy model.Policy, activation model.Activation, readout ...float64) model.Problem {
	return model.Problem{
		Rule: rule, Policy: policy, Eta: 1, Delta: 0.3,
		Network: &model.Network{Readout: readout, Activation: activation},
	}
}

func withActivation(activation model.Activation) claim.Change {
	return func(p *model.Problem) {
		network := *p.Network
		network.Activation = activation
		p.Network = &network
	}
}
