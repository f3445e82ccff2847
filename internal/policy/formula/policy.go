package formula

import "github.com/margincheck/margincheck/model"

// Policy is a formula for the probability of a query. It implements every capability of a [model.Policy].
type Policy struct{ *Expr }

// Compile returns the policy that text describes. Each parameter must have one value: see [Expand].
func Compile(text string, c Constants) (*Policy, error) {
	e, err := policySubject.compile(text, c)
	if err != nil {
		return nil, err
	}
	return &Policy{e}, nil
}

// Prob evaluates the formula.
func (p *Policy) Prob(s model.State, margin float64) float64 { return p.root.eval(s, margin) }
