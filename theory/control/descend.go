package control

import (
	"cmp"
	"context"
	"errors"
	"math"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/internal/num/quasinewton"
	"github.com/margincheck/margincheck/theory/internal/margin"
)

// candidate is a coded schedule and its run.
type candidate struct {
	encoding
	trajectory
	x     []float64
	value float64
	stop  Stop
}

func byValue(a, b candidate) int { return cmp.Compare(a.value, b.value) }

func (s *shooter) run(ctx context.Context, c encoding, x []float64) (candidate, error) {
	result, err := s.shoot(ctx, len(c.growth), c.decode(x))
	value := errorAt(result.end[margin.Angle])
	if s.task.Objective == Cost {
		value = result.end[margin.Mistakes] + s.task.Problem.Delta*result.end[margin.Queries]
	}
	return candidate{encoding: c, trajectory: result, x: x, value: value}, err
}

// overspend is the share by which a candidate exceeds this query rate.
func (s *shooter) overspend(p candidate, budget float64) float64 {
	return p.end[margin.Queries]/(budget*s.task.Horizon) - 1
}

// begin returns the candidate that follows a control law, narrowed if it breaks the budget.
func (s *shooter) begin(ctx context.Context, shape shape, blocks int, law controlLaw) (candidate, error) {
	first, err := s.shoot(ctx, blocks, law)
	if err != nil {
		return candidate{}, err
	}
	c, x := encode(shape, first)
	p, err := s.run(ctx, c, x)
	if err == nil && s.task.Objective == Error && s.overspend(p, s.task.Budget) > 0 {
		return s.fit(ctx, p, s.task.Budget)
	}
	return p, err
}

// fit scales the widths of a candidate until it spends the budget, or can widen no further.
func (s *shooter) fit(ctx context.Context, p candidate, budget float64) (fitted candidate, failure error) {
	gaps := map[float64]float64{1: s.overspend(p, budget), 0: -1}
	fitted = p
	gap := func(factor float64) float64 {
		if _, known := gaps[factor]; !known {
			if fitted, failure = s.run(ctx, p.encoding, p.widened(p.x, factor)); failure != nil {
				return math.NaN()
			}
			gaps[factor] = s.overspend(fitted, budget)
		}
		if math.Abs(gaps[factor]) < budgetTolerance/100 {
			return 0
		}
		return gaps[factor]
	}
	end := 0.0
	if gap(1) < 0 {
		end = 1 - 100*gap(1)
	}
	if gap(1) != 0 && gap(end)*gap(1) <= 0 {
		_, err := numeric.Root(gap, end, 1, 1e-14)
		failure = cmp.Or(failure, err)
	}
	fitted.stop = p.stop
	return fitted, failure
}

// merit is what the quasi-Newton method minimises: the objective over its scale
// and, under a budget, the terms of an augmented Lagrangian.
type merit struct{ scale, multiplier, penalty float64 }

func (s *shooter) newMerit(p candidate) merit {
	if s.task.Objective == Cost {
		return merit{scale: max(p.value, 1e-6*s.task.Horizon)}
	}
	return merit{scale: max(math.Abs(p.end[margin.Angle]-p.arcs[0].start[margin.Angle]), 1e-6), multiplier: 0.5, penalty: 30}
}

// meritOf returns the merit of a candidate, and its gradient in the end of the run.
func (s *shooter) meritOf(m merit, p candidate) (value float64, costate margin.Vector) {
	if s.task.Objective == Cost {
		return p.value / m.scale, margin.Vector{margin.Queries: s.task.Problem.Delta / m.scale, margin.Mistakes: 1 / m.scale}
	}
	multiplier := max(m.multiplier+m.penalty*s.overspend(p, s.task.Budget), 0)
	value = (p.end[margin.Angle]-p.arcs[0].start[margin.Angle])/m.scale + multiplier*multiplier/(2*m.penalty)
	return value, margin.Vector{margin.Angle: 1 / m.scale, margin.Queries: multiplier / (s.task.Budget * s.task.Horizon)}
}

// metric guesses the inverse curvature. The margins that matter shrink with the
// angle, and an edge far in the tail moves fast with its code.
func (s *shooter) metric(p candidate) (metric []float64) {
	const tailFloor = 1e-4
	for k, a := range p.arcs {
		scale := 1 / math.Cosh(min(a.start[margin.Angle], 0))
		if s.task.Objective == Error {
			scale *= scale
		}
		if s.task.Grading > 1 { // A short block weighs less.
			scale *= s.task.Horizon / float64(len(p.arcs)) / (a.End - s.task.blockEnd(k-1, len(p.arcs)))
		}
		if p.shape == banded {
			metric = append(metric, scale)
		}
		_, width := p.split(p.x, k)
		metric = append(metric, scale*min(3*(1-width)+tailFloor, 1))
	}
	return metric
}

// fatal keeps the errors that end a search. Any other, such as a norm that runs
// away, only rules out one schedule.
func fatal(ctx context.Context, err error) error {
	if errors.Is(err, errWorkLimit) {
		return err
	}
	return ctx.Err()
}

// minimize runs the quasi-Newton method in stages, each with a fresh metric, until one gains nothing.
func (s *shooter) minimize(ctx context.Context, p candidate, m merit, tolerance float64) (_ candidate, err error) {
	const stages = 20
	for range stages {
		before, _ := s.meritOf(m, p)
		p, err = s.stage(ctx, p, m, tolerance)
		if after, _ := s.meritOf(m, p); err != nil || before-after < 10*tolerance {
			return p, err
		}
	}
	p.stop = WorkLimit
	return p, nil
}

func (s *shooter) stage(ctx context.Context, p candidate, m merit, tolerance float64) (candidate, error) {
	const maxSteps = 30
	lowest, best := math.Inf(1), p
	result, err := quasinewton.Minimize(func(x, gradient []float64) (float64, error) {
		trial, err := s.run(ctx, p.encoding, x)
		if err != nil {
			return math.Inf(1), fatal(ctx, err)
		}
		value, costate := s.meritOf(m, trial)
		p.adjoint(trial.trajectory, x, costate, gradient)
		if value < lowest {
			lowest, best = value, trial
		}
		return value, nil
	}, p.x, quasinewton.Settings{Tolerance: tolerance, MaxSteps: maxSteps, Metric: s.metric(p)})
	switch {
	case err != nil:
		best.stop = WorkLimit
	case result.Stop == quasinewton.Stalled:
		best.stop = Stalled
	default:
		best.stop = Converged // unless the next stage gains more
	}
	return best, err
}

// descend improves a candidate that keeps to the budget, and returns another that
// does, even with an error. It updates the multiplier, for the next descent.
func (s *shooter) descend(ctx context.Context, start candidate, m *merit, tolerance float64) (candidate, error) {
	if s.task.Objective == Cost {
		return s.minimize(ctx, start, *m, tolerance)
	}
	const rounds = 10
	p, round, before := start, *m, math.Inf(1)
	var err error
	for i := 0; i < rounds && err == nil; i++ {
		p, err = s.minimize(ctx, p, round, tolerance)
		gap := max(s.overspend(p, s.task.Budget), -round.multiplier/round.penalty)
		round.multiplier += round.penalty * gap
		if math.Abs(gap) < 100*tolerance {
			break
		}
		if math.Abs(gap) > before/4 {
			round.penalty *= 5
		}
		before = math.Abs(gap)
	}
	m.multiplier = round.multiplier
	stop := p.stop
	var unfit error
	if over := s.overspend(p, s.task.Budget); over > 0 || over > -0.01 && round.multiplier > 0 {
		spare := shooter{task: s.task, learner: s.learner, tolerance: s.tolerance, evaluationsLeft: evaluationsPerBlock * DefaultBlocks}
		p, unfit = spare.fit(ctx, p, s.task.Budget)
	}
	if unfit != nil || start.value < p.value {
		p = start
	}
	p.stop = stop
	return p, cmp.Or(ctx.Err(), err)
}
