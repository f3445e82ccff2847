package theory

import (
	"context"
	"errors"
	"math"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/ode"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/internal/margin"
)

// Trajectory is the limit of a problem at its output times.
type Trajectory struct {
	Points []model.Point
	// Errors estimates the absolute error of each value, generously: it is the
	// distance from a solution with a hundred times the tolerance.
	Errors   []model.Point
	Warnings []string
}

// The local errors of the reported solution and of the one that checks it.
const fineTolerance, coarseTolerance = 1e-12, 1e-10

// smallCount is the Q or M below which their tolerance is absolute.
const smallCount = 1e-3

// maxJumps limits the jumps in time between two output times.
const maxJumps = 20000

// Limit solves the ODE that a run follows as d → ∞, at increasing times:
//
//	dx/dt = Drift(x),   from m = M0, q = Q0 and Q = M = 0.
//
// [Drift] gives the formula. The local error of a step is 1e-12, relatively.
//
// It returns [model.ErrNoAnswer] for a policy with memory or one that slides
// along its own switch, and [model.ErrDiverged] if q runs away.
func Limit(ctx context.Context, p model.Problem, times []float64) (Trajectory, error) {
	av, err := newAverager(p)
	if err != nil {
		return Trajectory{}, err
	}
	if err := model.ValidateTimes(times); err != nil {
		return Trajectory{}, err
	}
	var result Trajectory
	if result.Points, err = av.solve(ctx, times, fineTolerance); err != nil {
		return Trajectory{}, err
	}
	if result.Errors, err = av.solve(ctx, times, coarseTolerance); err != nil {
		return Trajectory{}, err
	}
	for i, point := range result.Points {
		for _, q := range model.Quantities() {
			value := point.Get(q)
			result.Errors[i].Set(q, math.Abs(result.Errors[i].Get(q)-value)+coarseTolerance*math.Abs(value))
		}
	}
	if _, ok := p.Policy.(model.Edged); !ok {
		result.Warnings = append(result.Warnings, scanWarning)
	}
	return result, nil
}

func (av *averager) solve(ctx context.Context, times []float64, tol float64) ([]model.Point, error) {
	p, start := av.Problem, margin.Start(av.Problem)
	solver := ode.NewSolver(ode.System{
		F:         func(t float64, y, dy []float64) error { return av.drift(margin.State(p, t, y), dy) },
		Tolerance: func(y, dst []float64) { margin.SetTolerances(dst, y, tol, smallCount, smallCount) },
		Switches:  switchesOf(p),
	}, 0, start[:])
	points := make([]model.Point, len(times))
	for i, t := range times {
		err := advance(ctx, solver, p.Policy, t)
		if stall, ok := errors.AsType[*ode.StallError](err); ok {
			return nil, fail.NoAnswer("the ODE cannot get past t = %.4g: the policy slides along its own switch there, "+
				"or switches too often; simulate can run it", stall.T)
		}
		if prob, ok := errors.AsType[*model.ProbError](err); ok && prob.T == math.SmallestNonzeroFloat64 {
			prob.T = 0 // The solver starts one float after 0.
		}
		if err != nil {
			return nil, err
		}
		points[i] = p.Measure(margin.State(p, t, solver.Y), max(solver.Y[margin.Mistakes], 0))
	}
	return points, nil
}

// switchesOf returns the policy's switches along the axes, or nil if it has none.
func switchesOf(p model.Problem) func(dst []float64, t float64, y []float64) []float64 {
	switched, ok := p.Policy.(model.Switched)
	if !ok || len(switched.Switches(nil, p.Start())) == 0 {
		return nil
	}
	return func(dst []float64, t float64, y []float64) []float64 {
		return switched.Switches(dst, margin.State(p, t, y))
	}
}

// advance integrates to time to, and stops at each jump that the policy declares.
func advance(ctx context.Context, solver *ode.Solver, policy model.Policy, to float64) error {
	timed, _ := policy.(model.Timed)
	for jumps := 0; solver.T < to; jumps++ {
		if jumps > maxJumps {
			return &ode.StallError{T: solver.T}
		}
		stop := to
		if timed != nil {
			jump := timed.NextJump(solver.T)
			if !(jump > solver.T) {
				return fail.Invalid("the policy's NextJump(%g) is %g: it must be later", solver.T, jump)
			}
			stop = min(stop, jump)
		}
		if err := solver.Advance(ctx, stop); err != nil {
			return err
		}
	}
	return nil
}
