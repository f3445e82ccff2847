// Package ode integrates ordinary differential equations with error control.
//
// It starts with the explicit Dormand–Prince 5(4) pair, and moves to the
// implicit Radau IIA method of order 9 whenever that takes steps long enough to
// repay its cost. So a caller need not know whether a problem is stiff.
package ode

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/margincheck/margincheck/internal/num/numeric"
)

// System is the equation y′ = F(t, y), with the error that a step may make.
type System struct {
	// F sets dy. An error from a trial point only shortens the step: it reaches
	// the caller if the solution itself runs into it.
	F func(t float64, y, dy []float64) error
	// Tolerance sets the local error allowed in each component near y, above 0.
	Tolerance func(y, dst []float64)
	// MinStep, if above 0, ends the integration with a [*StallError] once the
	// error control asks for a step below MinStep·t. That detects a singularity.
	MinStep float64
	// MaxStep, if above 0, limits a step to MaxStep·(1 + t).
	MaxStep float64
	// Explicit rules out the implicit method, for a system with so many
	// components and so cheap an F that its linear algebra would never pay.
	Explicit bool
	// ImplicitCost, if set, is how many explicit steps cost as much as an implicit one. Trials of that method
	// are rarer in proportion.
	ImplicitCost float64
	// Jacobian, if set, gives the implicit method ∂F/∂y in place of finite differences.
	Jacobian func(t float64, y []float64, dst *Jacobian) error
	// Visit, if set, sees each point from which a step is about to be tried. Its error is final.
	Visit func(t float64, y []float64) error
	// Switches, if set, appends numbers that are continuous in t and y. F may jump
	// where one of them turns negative, or ceases to be. No step spans such a place.
	Switches func(dst []float64, t float64, y []float64) []float64
	// Cross, if set, is called each time that the solution passes a switch.
	Cross func(Crossing) error
	// Tape, if set, keeps the steps. The system must be Explicit, and have no Switches.
	Tape *Tape
}

// StallError says that the steps became too short to go on.
type StallError struct{ T float64 }

func (e *StallError) Error() string { return fmt.Sprintf("the integrator stalled at t = %.6g", e.T) }

// Final marks an error of F that ends the integration even if it comes from a trial point.
func Final(err error) error { return finalError{err} }

type finalError struct{ error }

func (e finalError) Unwrap() error { return e.error }

var errNotFinite = errors.New("the derivative is not finite")

const (
	// An implicit step costs about as much as this many explicit ones.
	implicitCost = 16
	// The implicit method gets a trial after this many explicit steps.
	trialPeriod = 60
	// Progress is reviewed after this many attempts; a jump in F takes about 100.
	reviewPeriod = 1000
	maxAttempts  = 200 * reviewPeriod
)

// Solver holds a solution as it advances. T and Y are the current point.
type Solver struct {
	T float64
	Y []float64

	system System
	// from and to bound the times at which F is called during one Advance.
	from, to float64
	end      float64 // where that Advance ends

	explicit     dormandPrince
	implicit     radau
	stiff        bool
	h            float64 // the next step to try
	explicitH    float64 // h when the explicit method was last in use
	sinceTrial   int
	slope        []float64 // the last step's secant
	next, errors []float64
	scale        []float64
	switching    switching
}

// NewSolver starts a solution at (t, y), with t ≥ 0.
func NewSolver(system System, t float64, y []float64) *Solver {
	n := len(y)
	return &Solver{
		T: t, Y: slices.Clone(y), system: system, h: 1e-2,
		explicit: newDormandPrince(n),
		slope:    make([]float64, n), next: make([]float64, n), errors: make([]float64, n), scale: make([]float64, n),
		switching: switching{slope: make([]float64, n), point: make([]float64, n)},
	}
}

// Advance integrates up to time to. F is only called strictly between the two
// times, so it may jump at either of them.
func (s *Solver) Advance(ctx context.Context, to float64) error {
	s.from, s.to = math.Nextafter(s.T, to), math.Nextafter(to, s.T)
	s.end, s.explicit.primed, s.switching.hops = to, false, 0
	reviewed := s.T
	for attempt := 1; s.T < to; attempt++ {
		if err := ctx.Err(); err != nil {
			return err
		}
		if s.system.Visit != nil {
			if err := s.system.Visit(s.inside(s.T), s.Y); err != nil {
				return err
			}
		}
		if attempt%reviewPeriod == 0 {
			// A solution that slides along a jump of F crawls like this for ever.
			crawls := s.T < 2*reviewed && s.T-reviewed < 1e-3*s.T+1e-6*min(to, 1)
			if crawls || attempt >= maxAttempts {
				return &StallError{s.T}
			}
			reviewed = s.T
		}
		if err := s.attempt(to); err != nil {
			return err
		}
	}
	return nil
}

// inside moves a time off the two ends of the Advance.
func (s *Solver) inside(t float64) float64 { return min(max(t, s.from), s.to) }

func (s *Solver) f(t float64, y, dy []float64) error {
	if err := s.system.F(s.inside(t), y, dy); err != nil {
		return err
	}
	for _, v := range dy {
		if !numeric.Finite(v) {
			return fmt.Errorf("%w at t = %.6g", errNotFinite, t)
		}
	}
	return nil
}

// attempt tries one step, and chooses the size and the method of the next.
func (s *Solver) attempt(to float64) error {
	cost := cmp.Or(s.system.ImplicitCost, implicitCost)
	longest := min(to-s.T, cmp.Or(s.system.MaxStep, math.Inf(1))*(1+s.T))
	if float64(s.sinceTrial) >= trialPeriod*cost/implicitCost && !s.system.Explicit && cost*s.h < longest {
		s.stiff, s.sinceTrial = true, 0
		s.explicitH, s.h = s.h, cost*s.h
	}
	shortest := 0x1p-49*s.T + 1e-100
	h := min(max(s.h, shortest), longest)
	if s.system.Switches != nil {
		var err error
		h, err = s.approach(h, shortest)
		if h == 0 {
			return err
		}
	}
	step, order := s.explicit.step, 5.0
	if s.stiff {
		step, order = s.implicit.step, 7
	}
	failure := step(s, h)
	if _, final := errors.AsType[finalError](failure); final {
		return failure
	}
	excess := math.Inf(1) // the largest ratio of the step's estimated error to its tolerance
	if failure == nil {
		s.system.Tolerance(s.next, s.scale)
		excess = weightedNorm(s.errors, s.scale)
	}
	atFloor := h <= shortest
	if failure != nil && !s.stiff && (atFloor || !s.explicit.primed) { // No shorter step mends a failure at its start.
		return failure
	}
	proposed := h * min(max(0.85*math.Pow(excess, -1/order), 0.2), 5)
	acceptable := excess <= 1 || atFloor && failure == nil
	if acceptable && s.system.Switches != nil {
		// The solution can curve into a switch that its tangent missed.
		if before, after, found := s.chordCrossing(h); found && atFloor {
			return s.hop(before, after)
		} else if found {
			s.h = h * max(approachShare*before, 0.1)
			return nil
		}
	}
	if acceptable {
		if h < s.h { // The target or a switch cut this step short, so it says little about the next.
			proposed = max(proposed, s.h)
		}
		if tape := s.system.Tape; tape != nil {
			if err := tape.record(s, h); err != nil {
				return err
			}
		}
		s.accept(h, to)
	} else if proposed < s.system.MinStep*s.T && !s.stiff {
		return &StallError{s.T}
	}
	s.h = proposed
	if s.stiff && s.h < cost*s.explicitH/2 {
		s.stiff, s.h, s.explicit.primed = false, s.explicitH, false
	}
	return nil
}

func (s *Solver) accept(h, to float64) {
	for i, v := range s.next {
		s.slope[i] = (v - s.Y[i]) / h
	}
	copy(s.Y, s.next)
	s.switching.streak = 0
	if h == to-s.T {
		s.T = to
	} else {
		s.T += h
	}
	if !s.stiff {
		s.explicit.accept()
		s.sinceTrial++
	}
}

// weightedNorm returns max |vᵢ|/scaleᵢ, cycling through scale, or +Inf for a NaN.
func weightedNorm(v, scale []float64) float64 {
	var norm float64
	for i, x := range v {
		norm = max(norm, math.Abs(x)/scale[i%len(scale)])
	}
	if math.IsNaN(norm) {
		return math.Inf(1)
	}
	return norm
}
