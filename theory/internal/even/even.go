// Package even marks the costly policies of ours that read only |ω|, so that
// the ODE asks them about one sign of each margin.
package even

import "github.com/margincheck/margincheck/model"

// Mark is embedded in a policy whose Prob is the same at ω and −ω.
type Mark struct{}

func (Mark) even() {}

// Marked reports whether the policy embeds [Mark].
func Marked(p model.Policy) bool {
	_, ok := p.(interface{ even() })
	return ok
}
