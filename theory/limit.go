package theory

import (
	"context"
	"errors"
	"math"

	"github.com/margincheck/margincheck/model"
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

// Limit solves the ODE that a run follows as d → ∞, at increasing times:
//
//	dx/dt = Drift(x),   from m = M0, q = Q0 and Q = M = 0.
//
// [Drift] gives the formula. The local error of a step is 1e-12, relatively, unless
// the rounding of the policy's own probabilities is larger.
// A mixture has the ODE of docs/mixtures.md, with a local error of 1e-10, and its m is NaN.
//
// It returns [model.ErrNoAnswer] for a policy with memory, for a path that slides along
// a switch or lies on one that runs would leave, and past the limit on work of
// [Options]. If q runs away, it returns [model.ErrDiverged] with the points before that.
func Limit(ctx context.Context, p model.Problem, times []float64) (Trajectory, error) {
	return Options{}.Limit(ctx, p, times)
}

// Limit is [Limit] with these options.
func (o Options) Limit(ctx context.Context, p model.Problem, times []float64) (Trajectory, error) {
	e, err := equationsOf(p)
	if err != nil {
		return Trajectory{}, err
	}
	c, err := o.course(e, p, times)
	if err != nil {
		return Trajectory{}, err
	}
	const fineShare = 0.7 // of the work
	var result Trajectory
	var failure error
	result.Points, result.Regret, failure = c.solve(ctx, fineTolerance, c.watch(ctx, c.meter(0, fineShare)), times)
	if failure != nil && !errors.Is(failure, model.ErrDiverged) {
		return Trajectory{}, failure
	}
	if result.Errors, _, err = c.solve(ctx, coarseTolerance, c.meter(fineShare, 1), times[:len(result.Points)]); err != nil {
		return Trajectory{}, err
	}
	result.Warnings = scanWarnings(p, c.horizon)
	for i, point := range result.Points {
		for _, q := range model.Quantities() {
			value := point.Get(q)
			estimate := math.Abs(result.Errors[i].Get(q)-value) + coarseTolerance*math.Abs(value)
			if estimate == 0 && result.Warnings != nil { // A scan that finds nothing does not show that nothing is there.
				estimate = scanMass * point.T
			}
			result.Errors[i].Set(q, estimate)
		}
	}
	return result, failure
}

func equationsOf(p model.Problem) (equations, error) {
	if p.Mixture != nil {
		return newMixtureFlow(p)
	}
	f, err := newFlow(p)
	if err == nil && p.Noise != (model.Noise{}) {
		f.bayes = newBayes(p.Delta, p.Noise)
	}
	return f, err
}
