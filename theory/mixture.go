package theory

import (
	"cmp"
	"context"

	"github.com/margincheck/margincheck/internal/num/ode"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/internal/mixture"
)

// mixtureSlack scales the tolerance for a mixture, whose hundreds of directions make a step dear.
const mixtureSlack = 100

// mostImplicit is the number of coordinates up to which the implicit method's dense linear algebra can pay.
const mostImplicit = 34

// mixtureSolver returns what solves the ODE of a problem with a mixture.
func mixtureSolver(p model.Problem) (solveFunc, error) {
	if err := cmp.Or(p.Validate(), p.Only("the ODE of a mixture", model.Mixed|model.Decaying|model.VaryingRate|model.StatefulRule)); err != nil {
		return nil, err
	}
	if p.Adaptive != nil {
		return nil, errMemory
	}
	equations := mixture.New(p)
	edges := func(dst []float64, s model.State, scale float64) []float64 {
		if edged, ok := p.Policy.(model.Edged); ok {
			return edged.Edges(dst, s)
		}
		return scanPolicy(dst, p.Policy, s, scale)
	}
	return func(ctx context.Context, times []float64, tol float64) (points []model.Point, regret []float64, _ error) {
		start := equations.Start()
		solver := ode.NewSolver(ode.System{
			F: func(t float64, y, dy []float64) error { return equations.Drift(edges, t, y, dy) },
			Tolerance: func(y, dst []float64) {
				equations.SetTolerances(dst, y, mixtureSlack*tol, smallCount, smallCount)
			},
			Explicit: len(start) > mostImplicit,
			Switches: switchesAlong(p, equations.State),
		}, 0, start)
		err := follow(ctx, solver, p, times, func(t float64) {
			point := equations.Measure(t, solver.Y)
			points, regret = append(points, point), append(regret, point.Cost)
		})
		return points, regret, err
	}, nil
}
