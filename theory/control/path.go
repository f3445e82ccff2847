package control

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/interp"

	"github.com/margincheck/margincheck/internal/num/ode"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/internal/margin"
)

// costateAxis follows the axes on a path. It holds μ, the costate of θ.
const costateAxis = margin.Axes

// A path is run roughly while it is far from the one that is sought.
const roughPath, finePath = 1e-6, 1e-10

// path is a run under a switching function.
type path struct {
	learner          *margin.Learner
	horizon          float64
	margin.Switching // with the costate at the start

	// extremal makes the costate follow the maximum principle, dμ/dt = −∂H/∂θ, and
	// not stay constant. That is for Adatron alone, whose angle does not depend on q.
	extremal bool
	// backward starts at the horizon. Such a path would reach θ = π in a finite
	// time, so it is slowed down beyond z = ceiling, where no solution goes.
	backward bool
	ceiling  float64
}

func (p *path) drift(t float64, y, dy []float64) error {
	at, speed := margin.Vector(y), 1.0
	if p.extremal {
		at[margin.Norm] = 0
	}
	if p.backward {
		// A cube keeps the drift smooth at the ceiling, and e⁻³⁰ stops the path within 1 of it.
		beyond := min(max(at[margin.Angle]-p.ceiling, 0), 1)
		t, speed = p.horizon-t, -math.Exp(-30*beyond*beyond*beyond)
		at[margin.Angle] = min(at[margin.Angle], p.ceiling+1)
	}
	s, err := p.learner.StudentAt(t, at[:])
	if err != nil {
		return err
	}
	f := p.Switching
	f.Costate = y[costateAxis]
	r := f.Rates(&s)
	for i, rate := range r.Value {
		dy[i] = speed * rate
	}
	dy[costateAxis] = 0
	if p.extremal {
		// H = mistakeCost·dM/dt + price·dQ/dt + μ dθ/dt, and dθ/dt = sin θ dz/dt.
		turnByAngle := r.ByAngle[margin.Angle] + r.Value[margin.Angle]*s.Cot/s.Cosec
		dy[costateAxis] = -speed * (f.MistakeCost*s.Cosec*r.ByAngle[margin.Mistakes] + f.Costate*turnByAngle)
	}
	return nil
}

func (p *path) solver(from margin.Vector, tolerance float64) *ode.Solver {
	return ode.NewSolver(ode.System{F: p.drift, Tolerance: func(y, dst []float64) {
		margin.SetTolerances(dst, y, tolerance, fewQueries, fewMistakes)
		dst[costateAxis] = tolerance * (math.Abs(y[costateAxis]) + fewMistakes) // μ is in mistakes per radian.
	}}, 0, append(from[:], p.Costate))
}

// run returns the other end of the path.
func (p *path) run(ctx context.Context, from margin.Vector, tolerance float64) (margin.Vector, error) {
	solver := p.solver(from, tolerance)
	err := margin.Advance(ctx, solver, p.learner.Problem, p.horizon)
	return margin.Vector(solver.Y), err
}

// policy returns the policy that follows the path.
func (p *path) policy(ctx context.Context, name string, from margin.Vector) (model.Policy, error) {
	policy := newFeedback(name, p.learner, p.Switching)
	if !p.extremal {
		return policy, nil
	}
	times := gradedTimes(p.learner.Problem, p.horizon)
	costates, slopes := make([]float64, len(times)), make([]float64, len(times))
	solver, dy := p.solver(from, finePath), make([]float64, margin.Axes+1)
	for step := range times {
		i, elapsed, sign := step, times[step], 1.0
		if p.backward {
			i = len(times) - 1 - step
			elapsed, sign = p.horizon-times[i], -1
		}
		if err := solver.Advance(ctx, elapsed); err != nil {
			return nil, err
		}
		if err := p.drift(elapsed, solver.Y, dy); err != nil {
			return nil, err
		}
		costates[i], slopes[i] = solver.Y[costateAxis], sign*dy[costateAxis]
	}
	var spline interp.PiecewiseCubic
	spline.FitWithDerivatives(times, costates, slopes)
	policy.Costate = 1.01 * slices.Max(costates) // A peak can lie between two knots.
	policy.costates = func(t float64) (_, _ float64) { return min(max(spline.Predict(t), 0), policy.Costate), 0 }
	return policy, nil
}

// gradedTimes runs from 0 to the horizon, evenly in ln(t + t₀), where t₀ is the
// time that the student takes to get going.
func gradedTimes(p model.Problem, horizon float64) []float64 {
	const perEFold, fewest, mostEFolds = 30, 60, 25
	onset := 1 / max(p.Eta, p.Eta*p.Eta)
	if p.M0 < 0 {
		onset *= 1 - p.M0*p.M0/p.Q0
	}
	span := min(math.Log1p(horizon/onset), mostEFolds)
	times := make([]float64, max(int(span*perEFold), fewest)+1)
	for i := range times {
		times[i] = horizon * (math.Expm1(span*float64(i)/float64(len(times)-1)) / math.Expm1(span))
	}
	times[len(times)-1] = horizon
	return times
}
