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
	// maxDrifts limits the evaluations of the drift on the way: a few seconds. It is
	// a count and not a time, so that the verdict repeats.
	maxDrifts = 150_000
)

var errTooRough = errors.New("the policy switches too often for the ODE to reach t = 1e12")

// Late is how a policy does at large times.
type Late struct {
	theory.Trajectory // empty unless the ODE got that far
	// Without noise the regret over the Bayes rate is the cost.
	CostGrowth, RegretGrowth verify.Growth
}

func unknownGrowth(why string) Late {
	nan := math.NaN()
	g := verify.Growth{Kind: verify.GrowthUnresolved, Exponent: nan, Coefficient: nan, ExponentSE: nan, CoefficientSE: nan, Note: why}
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
	limited, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	if edged, ok := p.Policy.(model.Edged); ok {
		p.Policy = &metered{Policy: p.Policy, edged: edged, stop: stop}
	}
	limit, err := theory.Limit(limited, p, times)
	if err != nil {
		if cause := context.Cause(limited); cause != nil {
			err = cause
		}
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

// metered passes a policy on to the ODE, which asks for its edges once for each
// drift, and calls stop after maxDrifts.
type metered struct {
	model.Policy
	edged  model.Edged
	drifts int
	stop   context.CancelCauseFunc
}

func (m *metered) Edges(dst []float64, s model.State) []float64 {
	if m.drifts++; m.drifts > maxDrifts {
		m.stop(errTooRough)
	}
	return m.edged.Edges(dst, s)
}

func (m *metered) NextJump(t float64) float64 {
	if timed, ok := m.Policy.(model.Timed); ok {
		return timed.NextJump(t)
	}
	return math.Inf(1)
}

func (m *metered) Switches(dst []float64, s model.State) []float64 {
	if switched, ok := m.Policy.(model.Switched); ok {
		return switched.Switches(dst, s)
	}
	return dst
}
