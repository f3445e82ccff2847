package verify

import (
	"slices"

	"github.com/margincheck/margincheck/internal/num/ode"
	"github.com/margincheck/margincheck/model"
)

const onSwitchNote = "the runs end on both sides of one of the policy's switches, where their bias falls only as d^(-1/2); " +
	"another horizon would settle it"

// mayJump returns the parts of a problem that can be [model.Timed] or [model.Switched].
func mayJump(p model.Problem) []any { return []any{p.Policy, p.Rule, p.Rate} }

// jumpsBefore reports whether the problem declares a jump on the way to a point.
func jumpsBefore(p model.Problem, end model.Point) bool {
	return switchesBetween(p, p.Start(), end.State()) || slices.ContainsFunc(mayJump(p), func(part any) bool {
		timed, ok := part.(model.Timed)
		return ok && timed.NextJump(0) < end.T
	})
}

// switchesBetween reports whether the problem declares a jump in the state between two points.
func switchesBetween(p model.Problem, a, b model.State) bool {
	return slices.ContainsFunc(mayJump(p), func(part any) bool {
		switched, ok := part.(model.Switched)
		return ok && !ode.SameSide(switched.Switches(nil, a), switched.Switches(nil, b))
	})
}

// onSwitch reports whether a switch lies within two standard deviations of the
// limit, as when a budget runs out at that very time. The expansion in 1/d does
// not hold there.
func onSwitch(p model.Problem, limit model.Point, sd func(model.Quantity) float64) bool {
	for _, q := range []model.Quantity{model.Norm2, model.Error, model.Queries} {
		for _, shift := range []float64{2 * sd(q), -2 * sd(q)} {
			moved := limit
			moved.Set(q, limit.Get(q)+shift)
			if moved.Get(q) > 0 && switchesBetween(p, limit.State(), moved.State()) {
				return true
			}
		}
	}
	return false
}
