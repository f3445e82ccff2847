// Package dynamics holds the claims about the ODE limit, the fluctuations
// around it, the engines, and what both sides share.
package dynamics

import (
	"slices"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/verify"
)

const paper = "Cui, Mignacco and Mori (arXiv:2610.23477), the ODEs of the limit"

// Claims returns the claims of this area.
func Claims() []verify.Claim {
	return slices.Concat(limitClaims(), []verify.Claim{singleRunClaim(), conservedNormClaim()}, rateClaims(),
		spreadClaims(), engineClaims(), engineSettingClaims(), settingClaims(),
		sharedClaims(), sharedSettingClaims(), referenceClaims())
}

// problem is a problem that starts from m = 0 and q = 1, with Δ = 0.1.
func problem(rule model.Rule, eta float64, policy model.Policy) model.Problem {
	return model.Problem{Rule: rule, Policy: policy, Eta: eta, Delta: 0.1, Q0: 1}
}

// from returns the problem with another start.
func from(m0, q0 float64, p model.Problem) model.Problem {
	p.M0, p.Q0 = m0, q0
	return p
}

// paperCase is the setting of the paper's own comparison of SGD with the ODE.
func paperCase() model.Problem { return problem(model.Adatron{}, 1, model.Inner{K: 1}) }
