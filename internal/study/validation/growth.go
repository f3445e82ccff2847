package validation

import (
	"context"
	"errors"
	"math"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory"
	"github.com/margincheck/margincheck/verify"
)

const (
	// The growth is read from the ODE up to t = 10^lastDecade.
	lastDecade = 12
	// maxWork limits the work on the way to a few seconds.
	maxWork = 5e7
)

// Late is how a policy does at large times.
type Late struct {
	theory.Trajectory // empty unless the ODE got that far
	// Without noise the regret over the Bayes rate is the cost.
	CostGrowth, RegretGrowth verify.Growth
}

func unknownGrowth(why string) Late {
	nan := math.NaN()
	g := verify.Growth{Kind: verify.GrowthUnresolved, Exponent: nan, Coefficient: nan, Note: why}
	return Late{CostGrowth: g, RegretGrowth: g}
}

// nameGrowth follows the ODE to large times. A policy that cannot be followed that
// far is unresolved, since it may be meant only for its horizon.
func nameGrowth(ctx context.Context, p model.Problem) (Late, error) {
	const perDecade = 2
	var times, costs []float64
	for i := range perDecade*lastDecade + 1 {
		times = append(times, math.Pow(10, float64(i)/perDecade))
	}
	limit, err := theory.Options{MaxWork: maxWork}.Limit(ctx, p, times)
	if errors.Is(err, model.ErrDiverged) {
		return unknownGrowth("the student's norm leaves its range at large times"), nil
	}
	if err != nil {
		return unknownGrowth(err.Error()), ctx.Err()
	}
	for _, point := range limit.Points {
		costs = append(costs, point.Cost)
	}
	late := Late{Trajectory: limit}
	if late.CostGrowth, err = verify.GrowthOf(times, costs); err == nil {
		late.RegretGrowth, err = verify.GrowthOf(times, limit.Regret)
	}
	return late, err
}
