package verify

import (
	"fmt"
	"math"
	"slices"

	"github.com/margincheck/margincheck/internal/num/ode"
	"github.com/margincheck/margincheck/model"
)

// This file finds what a problem itself says against extrapolating its runs in 1/d.

const onSwitchNote = "the runs end on both sides of one of the policy's switches, " +
	"where their bias falls only as d^(-1/2); another horizon would settle it"

// snapshot holds the runs at one time: for each quantity, its samples in increasing order of d.
type snapshot map[model.Quantity][]Sample

// caveat says why a gap between the runs of a quantity and their limit would prove nothing, or returns "".
func (runs snapshot) caveat(p model.Problem, limit model.Point, q model.Quantity, hasSpread bool) string {
	judged := runs[q]
	for len(judged) > 2 && judged[0].D < minDim {
		judged = judged[1:]
	}
	if limit.Queries > 0 && !hasSpread && slices.ContainsFunc(runs[model.Norm2], func(s Sample) bool {
		return s.D >= judged[0].D && s.Runs.SD() == 0 && s.Runs.Mean() != limit.Norm2
	}) {
		return sparseNote
	}
	return coarseStart(p, judged[0].D)
}

// coarseStart returns a caveat if, at this dimension, a first update can be longer
// than the student itself, so that the runs leap over the start of the limit.
func coarseStart(p model.Problem, d int) string {
	rule, margin := p.RuleAt(p.Start()), math.Sqrt(p.Q0)
	eta, _ := p.EtaAt(0) // The runs would have failed on a bad rate.
	step := eta * max(math.Abs(rule.Gain(-margin)), math.Abs(rule.Gain(margin)))
	if least := step * step / p.Q0; float64(d) < least {
		return fmt.Sprintf("at d = %d one update is longer than the student's start; "+
			"a larger q0, or dimensions well above %.2g, would settle it", d, least)
	}
	return ""
}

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
func (runs snapshot) onSwitch(p model.Problem, limit model.Point) bool {
	for q, samples := range runs {
		sd := samples[0].Runs.SD()
		for _, shift := range []float64{2 * sd, -2 * sd} {
			moved := limit
			moved.Set(q, limit.Get(q)+shift)
			if (moved.Get(q) > 0 || q > model.Cost) && switchesBetween(p, limit.State(), moved.State()) {
				return true
			}
		}
	}
	return false
}
