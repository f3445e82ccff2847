package control

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/interp"

	"github.com/margincheck/margincheck/internal/num/ode"
	"github.com/margincheck/margincheck/model"
)

// weightAxis follows the axes on a path. It holds the weight μ of the gain.
const weightAxis = axes

// A path is run roughly while it is far from the one that is sought.
const roughPath, finePath = 1e-6, 1e-10

// path is a run that strikes a bargain at every moment.
type path struct {
	problem model.Problem
	horizon float64
	bargain // with the weight at the start

	// farsighted makes the weight the costate of the maximum principle,
	// dμ/dt = −∂H/∂θ. That is for Adatron alone, whose angle does not depend on q.
	farsighted bool
	// backward starts at the horizon. Such a path would reach θ = π in a finite
	// time, so it is slowed down beyond z = ceiling, where no solution goes.
	backward bool
	ceiling  float64
}

func (p *path) drift(_ float64, y, dy []float64) error {
	z, logNorm, speed := y[angleAxis], y[normAxis], 1.0
	if p.farsighted {
		logNorm = 0
	}
	if p.backward {
		z = min(z, p.ceiling+1)
		beyond := max(z-p.ceiling, 0)
		speed = -math.Exp(-30 * beyond * beyond * beyond)
	}
	s, err := studentAt(&p.problem, z, logNorm)
	if err != nil {
		return err
	}
	b := p.bargain
	b.weight = y[weightAxis]
	r := b.rates(&s)
	s.addIdle(&r)
	for i, rate := range r.value {
		dy[i] = speed * rate
	}
	dy[weightAxis] = 0
	if p.farsighted {
		// H = mistake·dM/dt + price·dQ/dt + μ dθ/dt, and dθ/dt = sin θ dz/dt.
		turnByAngle := r.byAngle[angleAxis] + r.value[angleAxis]*s.cot/s.cosec
		dy[weightAxis] = -speed * (b.mistake*s.cosec*r.byAngle[mistakesAxis] + b.weight*turnByAngle)
	}
	return nil
}

func (p *path) solver(from vector, tolerance float64) *ode.Solver {
	return ode.NewSolver(ode.System{F: p.drift, Tolerance: func(y, dst []float64) {
		setTolerances(tolerance, y, dst)
		dst[weightAxis] = tolerance * (math.Abs(y[weightAxis]) + 0.1)
	}}, 0, append(from[:], p.weight))
}

// run returns the other end of the path.
func (p *path) run(ctx context.Context, from vector, tolerance float64) (vector, error) {
	solver := p.solver(from, tolerance)
	err := solver.Advance(ctx, p.horizon)
	return vector(solver.Y), err
}

// policy returns the policy that follows the path.
func (p *path) policy(ctx context.Context, name string, from vector) (model.Policy, error) {
	policy := &priced{name: name, rule: p.problem.Rule, eta: p.problem.Eta, bargain: p.bargain}
	if !p.farsighted {
		return policy, nil
	}
	const knotsPerEFold, fewest = 30, 60
	times := gradedTimes(p.problem, p.horizon, knotsPerEFold, fewest)
	weights, slopes := make([]float64, len(times)), make([]float64, len(times))
	solver, dy := p.solver(from, finePath), make([]float64, axes+1)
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
		weights[i], slopes[i] = solver.Y[weightAxis], sign*dy[weightAxis]
	}
	policy.weights = new(interp.PiecewiseCubic)
	policy.weights.FitWithDerivatives(times, weights, slopes)
	policy.weight = 1.01 * slices.Max(weights) // A peak can lie between two knots.
	return policy, nil
}

// gradedTimes runs from 0 to the horizon, evenly in ln(t + t₀), where t₀ is the
// time that the student takes to get going.
func gradedTimes(p model.Problem, horizon float64, perEFold, fewest int) []float64 {
	const mostEFolds = 25
	onset := 1 / max(p.Eta, p.Eta*p.Eta)
	if p.M0 < 0 {
		onset *= 1 - p.M0*p.M0/p.Q0
	}
	span := min(math.Log1p(horizon/onset), mostEFolds)
	times := make([]float64, max(int(span*float64(perEFold)), fewest)+1)
	for i := range times {
		times[i] = horizon * (math.Expm1(span*float64(i)/float64(len(times)-1)) / math.Expm1(span))
	}
	times[len(times)-1] = horizon
	return times
}
