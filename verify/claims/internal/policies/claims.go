// Package policies holds the claims about policies that are written as formulas.
package policies

import (
	"math"

	"github.com/margincheck/margincheck/internal/policy/formula"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

// Claims returns the claims of this area.
func Claims() []verify.Claim {
	return []verify.Claim{
		twinsClaim(), lateTwinClaim(), windowsClaim(), budgetClaim(), convergenceClaim(), spreadClaim(), reachClaim(),
		extrapolationClaim(), variablesReferenceClaim(), variablesClaim(), variablesSpreadClaim(), slidingClaim(),
	}
}

func problem(policy model.Policy) model.Problem {
	return model.Problem{Rule: model.Adatron{}, Policy: policy, Eta: 1, Delta: 0.1, Q0: 1}
}

// compiled returns a formula as it is, never lowered to the built-in policy that it is compared with.
func compiled(text string) *formula.Policy {
	p := problem(nil)
	policy, err := formula.Compile(text, formula.Constants{Delta: p.Delta, Eta: p.Eta})
	if err != nil {
		panic(err) // The texts are constants of this package.
	}
	return policy
}

// spoiler passes a formula to one side of a claim, with or without a planted fault.
type spoiler func(*formula.Policy) model.Policy

func intact(p *formula.Policy) model.Policy { return p }

// underFormula gives one side of a claim another policy.
func underFormula(text string) claim.Change {
	return func(p *model.Problem) { p.Policy = compiled(text) }
}

// The formula with one of its capabilities lost.
type (
	noEdges    struct{ *formula.Policy }
	noJumps    struct{ *formula.Policy }
	noSwitches struct{ *formula.Policy }
)

func (noEdges) Edges(dst []float64, _ model.State) []float64       { return dst }
func (noJumps) NextJump(float64) float64                           { return math.Inf(1) }
func (noSwitches) Switches(dst []float64, _ model.State) []float64 { return dst }
