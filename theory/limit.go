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
	Errors []model.Point
	// Regret is the cost less t times [BayesRate]. It is integrated on its own, so it
	// keeps its digits where that difference would not. Without noise it is the cost.
	Regret   []float64
	Warnings []string
}

// The local errors of the reported solution and of the one that checks it.
const fineTolerance, coarseTolerance = 1e-12, 1e-10

// smallCount is the Q or M below which their tolerance is absolute.
const smallCount = 1e-3

// Limit solves the ODE that a run follows as d → ∞, at increasing times:
//
//	dx/dt = Drift(x),   from m = M0, q = Q0 and Q = M = 0.
//
// [Drift] gives the formula. The local error of a step is 1e-12, relatively.
// A mixture has the ODE of docs/mixtures.md, with a local error of 1e-10, and its m is NaN.
//
// It returns [model.ErrNoAnswer] for a policy with memory or one that slides
// along its own switch, and [model.ErrDiverged] if q runs away.
func Limit(ctx context.Context, p model.Problem, times []float64) (Trajectory, error) {
	solve, err := solverOf(p)
	if err != nil {
		return Trajectory{}, err
	}
	if err := model.ValidateTimes(times); err != nil {
		return Trajectory{}, err
	}
	var result Trajectory
	if result.Points, result.Regret, err = solve(ctx, times, fineTolerance); err != nil {
		return Trajectory{}, err
	}
	if result.Errors, _, err = solve(ctx, times, coarseTolerance); err != nil {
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

// solveFunc solves the ODE of one problem, with this local error.
type solveFunc func(ctx context.Context, times []float64, tol float64) (points []model.Point, regret []float64, _ error)

func solverOf(p model.Problem) (solveFunc, error) {
	if p.Mixture != nil {
		return mixtureSolver(p)
	}
	av, err := newAverager(p)
	if err == nil && p.Noise != (model.Noise{}) {
		av.bayes = newBayes(p.Delta, p.Noise)
	}
	return av.solve, err
}

func (av *averager) solve(ctx context.Context, times []float64, tol float64) (points []model.Point, regret []float64, _ error) {
	p, start := av.Problem, margin.Start(av.Problem)
	y := start[:]
	if av.bayes != nil {
		y = append(y, 0) // The regret follows the axes.
	}
	solver := ode.NewSolver(ode.System{
		F: func(t float64, y, dy []float64) error { return av.drift(margin.State(p, t, y), dy) },
		Tolerance: func(y, dst []float64) {
			margin.SetTolerances(dst, y, tol, smallCount, smallCount)
			if av.bayes != nil {
				dst[margin.Axes] = tol * (math.Abs(y[margin.Axes]) + smallCount)
			}
		},
		Switches: switchesOf(p),
	}, 0, y)
	err := follow(ctx, solver, p, times, func(t float64) {
		point := p.Measure(margin.State(p, t, solver.Y), max(solver.Y[margin.Mistakes], 0))
		if points, regret = append(points, point), append(regret, point.Cost); av.bayes != nil {
			regret[len(regret)-1] = solver.Y[margin.Axes]
		}
	})
	return points, regret, err
}

// follow advances a solution to each time, and calls record there.
func follow(ctx context.Context, solver *ode.Solver, p model.Problem, times []float64, record func(t float64)) error {
	for _, t := range times {
		err := margin.Advance(ctx, solver, p, t)
		if stall, ok := errors.AsType[*ode.StallError](err); ok {
			return fail.NoAnswer("the ODE cannot get past t = %.4g: the policy slides along its own switch there, "+
				"or switches too often; simulate can run it", stall.T)
		}
		if prob, ok := errors.AsType[*model.ProbError](err); ok && prob.T == math.SmallestNonzeroFloat64 {
			prob.T = 0 // The solver starts one float after 0.
		}
		if err != nil {
			return err
		}
		record(t)
	}
	return nil
}

// switchesOf returns the switches of the policy and the rule along the axes, or nil if there are none.
func switchesOf(p model.Problem) func(dst []float64, t float64, y []float64) []float64 {
	return switchesAlong(p, func(t float64, y []float64) model.State { return margin.State(p, t, y) })
}

// switchesAlong is [switchesOf] in any coordinates.
func switchesAlong(p model.Problem, state func(t float64, y []float64) model.State) func(dst []float64, t float64, y []float64) []float64 {
	var parts []model.Switched
	for _, part := range [...]any{p.Policy, p.Rule} {
		if switched, ok := part.(model.Switched); ok && len(switched.Switches(nil, p.Start())) > 0 {
			parts = append(parts, switched)
		}
	}
	if parts == nil {
		return nil
	}
	return func(dst []float64, t float64, y []float64) []float64 {
		for _, part := range parts {
			dst = part.Switches(dst, state(t, y))
		}
		return dst
	}
}
