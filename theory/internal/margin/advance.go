package margin

import (
	"context"
	"math"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/ode"
	"github.com/margincheck/margincheck/model"
)

// MaxJumps limits the jumps in time during one [Advance].
const MaxJumps = 20000

// Advance integrates to time to, and stops at each jump that the problem declares.
func Advance(ctx context.Context, solver *ode.Solver, p model.Problem, to float64) error {
	for jumps := 0; solver.T < to; jumps++ {
		if jumps > MaxJumps {
			return &ode.StallError{T: solver.T}
		}
		jump := NextJump(p, solver.T)
		if !(jump > solver.T) {
			return fail.Invalid("NextJump(%g) is %g: it must be later", solver.T, jump)
		}
		if err := solver.Advance(ctx, min(to, jump)); err != nil {
			return err
		}
	}
	return nil
}

// NextJump returns the first time after t at which the policy, the rule or the rate
// declares a jump, or +Inf.
func NextJump(p model.Problem, t float64) float64 {
	jump := math.Inf(1)
	for _, part := range [...]any{p.Policy, p.Rule, p.Rate} {
		if timed, ok := part.(model.Timed); ok {
			jump = min(jump, timed.NextJump(t))
		}
	}
	return jump
}

// ShownTime undoes the solver's start one float after 0.
func ShownTime(t float64) float64 {
	if t == math.SmallestNonzeroFloat64 {
		return 0
	}
	return t
}
