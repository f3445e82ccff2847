package theory

import (
	"context"

	"github.com/margincheck/margincheck/model"
)

// Estimate is [Limit] for a search that tries many problems. It solves the ODE
// once, to one time, with a local error of 1e-8, and does not check the result.
func Estimate(ctx context.Context, p model.Problem, t float64) (model.Point, error) {
	const tolerance = 1e-8
	times := []float64{t}
	e, err := equationsOf(p)
	if err != nil {
		return model.Point{}, err
	}
	c, err := Options{}.course(e, p, times)
	if err != nil {
		return model.Point{}, err
	}
	points, _, err := c.solve(ctx, tolerance, c.watch(ctx, c.meter(0, 1)), times)
	if err != nil {
		return model.Point{}, err
	}
	return points[0], nil
}
