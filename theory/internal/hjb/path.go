package hjb

import (
	"context"
	"sort"

	"github.com/margincheck/margincheck/internal/num/ode"
	"github.com/margincheck/margincheck/theory/internal/margin"
)

// at returns W and its gradient.
func (s *Solution) at(t float64, p pair) (value float64, gradient pair) {
	step := s.steps[sort.Search(len(s.steps)-1, func(i int) bool { return s.steps[i].early.t <= t })]
	b := step.slab.at(t)
	share := pair{p[0] + b[left], p[1] + b[bottom]}.per(b.width())
	x, y := newStencil(s.mesh[0], share[0]), newStencil(s.mesh[1], share[1])
	value, gradient = s.mesh.interpolate(step.at(t).values, &x, &y)
	return value, gradient.per(b.width())
}

// Follow runs the policy that W gives, and returns its switching function at each
// of these increasing times. Its excess cost is of second order in the error of W.
func (s *Solution) Follow(ctx context.Context, times []float64) ([]margin.Switching, error) {
	const tolerance, mostEvaluations = 1e-6, 100_000
	e, evaluations := s.equation, 0
	inForce := func(t float64, y []float64) (margin.Student, margin.Switching, error) {
		state := margin.State(e.Problem, t, y)
		evaluations++
		if evaluations > mostEvaluations {
			return margin.Student{}, margin.Switching{}, errWorkLimit
		}
		if err := e.Check(state); err != nil {
			return margin.Student{}, margin.Switching{}, err
		}
		student := e.At(state)
		_, gradient := s.at(t, e.locate(y[margin.Angle], state))
		return student, e.switching(&student, 1, gradient), nil
	}
	start := margin.Start(e.Problem)
	solver := ode.NewSolver(ode.System{
		F: func(t float64, y, dy []float64) error {
			student, f, err := inForce(t, y)
			if err == nil {
				rates := f.Rates(&student)
				copy(dy, rates.Value[:])
			}
			return err
		},
		Tolerance: func(y, dst []float64) { margin.SetTolerances(dst, y, tolerance, 1, 1) },
	}, 0, start[:])
	path := make([]margin.Switching, len(times))
	for i, t := range times {
		err := margin.Advance(ctx, solver, e.Problem, t)
		if err == nil {
			_, path[i], err = inForce(t, solver.Y)
		}
		if err != nil {
			return nil, err
		}
	}
	return path, nil
}
