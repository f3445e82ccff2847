package validation

import (
	"context"
	"math"
	"slices"

	"github.com/margincheck/margincheck/internal/curve"
	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory"
	"github.com/margincheck/margincheck/theory/control"
)

// Step is a policy at one time.
type Step struct {
	model.Point
	Regret float64
	// Gap is the objective so far less that of the best policy, as a share of the latter's final value.
	Gap float64
	// The policy's thresholds: the least and the greatest |ω| at which its probability is at
	// least half its largest. Both are 0 if it queries nothing, and Hi may be +Inf.
	Lo, Hi float64

	sides []theory.Side // nil unless the path slides along a switch
}

// Prob returns the chance that the policy queries a margin at this step. Where the path
// slides along a switch, as under a running budget, that is the mean over its two sides.
func (s Step) Prob(policy model.Policy, margin float64) (mean float64) {
	if s.sides == nil {
		return policy.Prob(s.State(), margin)
	}
	for _, side := range s.sides {
		mean += side.Share * policy.Prob(side.State(), margin)
	}
	return mean
}

// HasThresholds reports whether the steps of a path have them. That takes an ODE with a Gaussian margin.
func (r *Result) HasThresholds() bool { return !r.Extrapolated() && r.Problem.Network == nil }

func pathTimes(task control.Task) []float64 {
	return curve.Times(task.Problem, []float64{0, task.Horizon})
}

// solve finds the limit of a result's problem at the horizon, and the path that leads there.
func (r *Result) solve(ctx context.Context, task control.Task) error {
	limit, err := theory.Limit(ctx, r.Problem, []float64{task.Horizon})
	if err != nil {
		return err
	}
	r.Final, r.tolerance = limit.Points[0], limit.Errors[0]
	r.Value = task.Value(r.Final)
	return r.follow(ctx, task)
}

// follow solves the ODE of a result's problem, for its path.
func (r *Result) follow(ctx context.Context, task control.Task) (err error) {
	var path theory.Trajectory
	if _, switched := r.Problem.Policy.(model.Switched); switched && r.HasThresholds() {
		path, err = theory.Limit(ctx, r.Problem, pathTimes(task))
	} else {
		path.Points, err = theory.Curve(ctx, r.Problem, pathTimes(task))
	}
	r.setPath(path)
	return err
}

func (r *Result) setPath(path theory.Trajectory) {
	bayesRate := theory.BayesRate(r.Problem.Delta, r.Problem.Noise)
	for i, at := range path.Points {
		step := Step{Point: at, Regret: at.Cost - at.T*bayesRate, Lo: math.NaN(), Hi: math.NaN()}
		if path.Sides != nil {
			step.sides = path.Sides[i]
		}
		if r.HasThresholds() {
			step.Lo, step.Hi = step.thresholds(r.Problem.Policy)
		}
		r.Path = append(r.Path, step)
	}
}

func (s Step) thresholds(policy model.Policy) (lo, hi float64) {
	const nearest, farthest, growth = 1e-12, 12, 1.2 // in standard deviations of the margin
	root := math.Sqrt(s.Norm2)
	var sizes []float64
	for u := nearest; u < farthest; u *= growth {
		sizes = append(sizes, u*root)
	}
	if edged, ok := policy.(model.Edged); ok {
		for _, edge := range edged.Edges(nil, s.State()) {
			if size := math.Abs(edge); nearest*root < size && size < farthest*root {
				sizes = append(sizes, size*(1-1e-9), size*(1+1e-9))
			}
		}
	}
	slices.Sort(sizes)
	prob := func(size float64) float64 { return max(s.Prob(policy, size), s.Prob(policy, -size)) }
	half := 0.0
	for _, size := range sizes {
		half = max(half, prob(size)/2)
	}
	if !(half > 0) {
		return 0, 0
	}
	// edge returns where the probability first reaches half, or else the given end if it starts there.
	edge := func(end float64) float64 {
		excess := func(size float64) float64 { return prob(size) - half }
		i := slices.IndexFunc(sizes, func(size float64) bool { return excess(size) >= 0 })
		if i <= 0 {
			return end
		}
		size, _ := numeric.Root(excess, sizes[i-1], sizes[i], 1e-10*sizes[i]) // They bracket it.
		return size
	}
	lo = edge(0)
	slices.Reverse(sizes)
	return lo, edge(math.Inf(1))
}
