package verify

import (
	"github.com/margincheck/margincheck/internal/num/ode"
	"github.com/margincheck/margincheck/model"
)

const onSwitchNote = "the runs end on both sides of one of the policy's switches, where their bias falls only as d^(-1/2); " +
	"another horizon would settle it"

// switchesBetween reports whether the policy declares a jump in the state between two points.
func switchesBetween(policy model.Policy, a, b model.State) bool {
	switched, ok := policy.(model.Switched)
	return ok && !ode.SameSide(switched.Switches(nil, a), switched.Switches(nil, b))
}

// onSwitch reports whether a switch lies within two standard deviations of the
// limit, as when a budget runs out at that very time. The expansion in 1/d does
// not hold there.
func onSwitch(policy model.Policy, limit model.Point, sd func(model.Quantity) float64) bool {
	for _, q := range []model.Quantity{model.Norm2, model.Error, model.Queries} {
		for _, shift := range []float64{2 * sd(q), -2 * sd(q)} {
			moved := limit
			moved.Set(q, limit.Get(q)+shift)
			if moved.Get(q) > 0 && switchesBetween(policy, limit.State(), moved.State()) {
				return true
			}
		}
	}
	return false
}
