package forecast

import (
	"math"

	"github.com/margincheck/margincheck/model"
)

// cutOff returns the policy that stops at this many queries, over d. It declares its edges only if p does.
func cutOff(p model.Policy, queries float64) model.Policy {
	if edged, ok := p.(model.Edged); ok {
		return struct {
			capped
			model.Edged
		}{capped{p, queries}, edged}
	}
	return capped{p, queries}
}

type capped struct {
	policy  model.Policy
	queries float64
}

func (c capped) Prob(s model.State, margin float64) float64 {
	if s.Queries >= c.queries {
		return 0
	}
	return c.policy.Prob(s, margin)
}

func (c capped) Blind() bool { return model.IsBlind(c.policy) }

func (c capped) NextJump(t float64) float64 {
	if timed, ok := c.policy.(model.Timed); ok {
		return timed.NextJump(t)
	}
	return math.Inf(1)
}

func (c capped) Switches(dst []float64, s model.State) []float64 {
	if switched, ok := c.policy.(model.Switched); ok {
		dst = switched.Switches(dst, s)
	}
	return append(dst, s.Queries-c.queries)
}

func (c capped) Variables() []model.Variable { return model.Variables(c.policy) }

// Rates is called only if there are variables.
func (c capped) Rates(s model.State, margin float64, queried, wrong bool) model.Memory {
	return c.policy.(model.Remembering).Rates(s, margin, queried, wrong)
}

func (c capped) CheckEdges(s model.State) error { return model.Problem{Policy: c.policy}.CheckEdges(s) }
