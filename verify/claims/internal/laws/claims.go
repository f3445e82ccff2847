// Package laws holds the claims about large times, and about the event engine
// that takes SGD there.
package laws

import (
	"fmt"
	"slices"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/verify"
)

const (
	paper      = "Cui, Mignacco and Mori (arXiv:2610.23477), the myopic policy at large times"
	conjecture = "Cui, Mignacco and Mori (arXiv:2610.23477), Conjecture E.1"
	classical  = "classical results of online learning"
)

// Claims returns the claims of this area.
func Claims() []verify.Claim {
	return slices.Concat(
		referenceClaims(), []verify.Claim{engineClaim()},
		adatronClaims(), kOverTClaims(), stallClaims(), logisticClaims(), passiveClaims(),
		flipClaims(), probitClaims(), noisyPassiveClaims(),
		[]verify.Claim{criticalClaim(), decayClaim(), formsClaim()},
	)
}

func problem(rule model.Rule, policy model.Policy, eta, delta float64) model.Problem {
	return model.Problem{Rule: rule, Policy: policy, Eta: eta, Delta: delta, Q0: 1}
}

func myopic(rule model.Rule, eta, delta float64) model.Problem {
	return noisy(rule, nil, eta, delta, model.Noise{})
}

// noisy returns the problem with these labels. A nil policy stands for the myopic policy that knows of them.
func noisy(rule model.Rule, policy model.Policy, eta, delta float64, noise model.Noise) model.Problem {
	p := problem(rule, policy, eta, delta)
	p.Noise = noise
	if policy == nil {
		p.Policy = model.MyopicCost(delta, noise)
	}
	return p
}

func annealed(p model.Problem, tau float64) model.Problem {
	p.Rate = model.Anneal{Tau: tau, Power: 1}
	return p
}

func decaying(p model.Problem, gamma float64) model.Problem {
	p.Decay = gamma
	return p
}

func labelOf(p model.Problem) string {
	label := fmt.Sprintf("%v η=%g Δ=%g", p.Rule, p.Eta, p.Delta)
	if p.Noise != (model.Noise{}) {
		label += fmt.Sprint(" ", p.Noise)
	}
	if p.Rate != nil {
		label += fmt.Sprint(" ", p.Rate)
	}
	if p.Decay > 0 {
		label += fmt.Sprintf(" γ=%g", p.Decay)
	}
	return label
}
