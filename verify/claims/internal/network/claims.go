// Package network holds the claims about two-layer networks that are trained under a query policy.
package network

import (
	"slices"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/verify"
)

const derived = "derived here"

// Claims returns the claims of this area.
func Claims() []verify.Claim {
	return slices.Concat(limitClaims(), exactClaims(), chainClaims(), errorClaims())
}

// problem starts a network from the default, at η = 1 and Δ = 0.3.
func problem(rule model.Rule, policy model.Policy, activation model.Activation, readout ...float64) model.Problem {
	return model.Problem{
		Rule: rule, Policy: policy, Eta: 1, Delta: 0.3,
		Network: &model.Network{Readout: readout, Activation: activation},
	}
}

// change makes one side of a claim wrong.
type change func(*model.Problem)

func unchanged(*model.Problem) {}

func etaTimes(factor float64) change { return func(p *model.Problem) { p.Eta *= factor } }

func withActivation(activation model.Activation) change {
	return func(p *model.Problem) {
		network := *p.Network
		network.Activation = activation
		p.Network = &network
	}
}
