// Package laws holds the claims about large times, and about the event engine
// that takes SGD there.
package laws

import (
	"slices"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/verify"
)

const (
	paper      = "Cui, Mignacco and Mori (arXiv:2610.23477), the myopic rule at large times"
	conjecture = "Cui, Mignacco and Mori (arXiv:2610.23477), Conjecture E.1"
	classical  = "classical results of online learning"
	derived    = "derived here"
)

// Claims returns the claims of this area.
func Claims() []verify.Claim {
	return slices.Concat(
		[]verify.Claim{referenceClaim(), engineClaim()},
		adatronClaims(), kOverTClaims(), stallClaims(), logisticClaims(), passiveClaims(),
		[]verify.Claim{controlClaim()},
	)
}

func problem(rule model.Rule, policy model.Policy, eta, delta float64) model.Problem {
	return model.Problem{Rule: rule, Policy: policy, Eta: eta, Delta: delta, Q0: 1}
}

func myopic(rule model.Rule, eta, delta float64) model.Problem {
	return problem(rule, model.MyopicCost(delta), eta, delta)
}
