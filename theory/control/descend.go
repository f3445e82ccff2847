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

func (s *shooter) run(ctx context.Context, c encoding, x []float64) (candidate, error) {
	result, err := s.shoot(ctx, len(c.growth), c.decode(x))
	value := errorAt(result.end[margin.Angle])
	if s.task.Objective == Cost {
		value = result.end[margin.Mistakes] + s.task.Problem.Delta*result.end[margin.Queries]
	}
	return candidate{encoding: c, trajectory: result, x: x, value: value}, err
}

// overspend is the share by which a candidate exceeds this query rate, or −Inf if the task has no budget.
func (s *shooter) overspend(p candidate, budget float64) float64 {
	if s.task.Objective == Cost {
		return math.Inf(-1)
	}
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
	if err == nil && s.overspend(p, s.task.Budget) > 0 {
		return s.fit(ctx, p, s.task.Budget)
	}
	return p, err
}

// fit scales the widths of a candidate until it spends the budget, or can widen no further.
func (s *shooter) fit(ctx context.Context, p candidate, budget float64) (fitted candidate, failure error) {
	// Runs are dear, so none is repeated. The last one is the result.
	gaps := map[float64]float64{1: s.overspend(p, budget), 0: -1}
	fitted = p
	gap := func(factor float64) float64 {
		if _, known := gaps[factor]; !known {
			fitted, failure = s.run(ctx, p.encoding, p.widened(p.x, factor))
			if failure != nil {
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

// merit is what a descent minimises: weight·(the change of the axes over a run), and the terms of the budget.
// The weight picks the cost or, for the error, z, and divides it by its change at the first start.
type merit struct {
	quasinewton.Lagrangian
	weight margin.Vector
}

func (s *shooter) newMerit(p candidate) merit {
	m := merit{Lagrangian: quasinewton.Lagrangian{Penalty: 30}}
	if s.task.Objective == Cost {
		scale := max(p.value, 1e-6*s.task.Horizon)
		m.weight = margin.Vector{margin.Queries: s.task.Problem.Delta / scale, margin.Mistakes: 1 / scale}
	} else {
		m.Multiplier = 0.5
		m.weight[margin.Angle] = 1 / max(math.Abs(p.end[margin.Angle]-p.arcs[0].start[margin.Angle]), 1e-6)
	}
	return m
}

// evaluate describes the last run to the minimiser.
func (s *shooter) evaluate(m merit, p candidate) quasinewton.Evaluation {
	e := quasinewton.Evaluation{Excess: s.overspend(p, s.task.Budget)}
	for i, weight := range m.weight {
		e.Value += weight * (p.end[i] - p.arcs[0].start[i])
	}
	e.Gradient = func(multiplier float64, dst []float64) {
		weight := m.weight
		if multiplier > 0 {
			weight[margin.Queries] = multiplier / (s.task.Budget * s.task.Horizon)
		}
		s.adjoint(p, weight, dst)
	}
	return e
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
			scale *= s.task.Horizon / float64(len(p.arcs)) / (a.End - a.from)
		}
		if p.shape == banded {
			metric = append(metric, scale)
		}
		_, width := p.split(p.x, k)
		metric = append(metric, scale*min(3*(1-width)+tailFloor, 1))
	}
	return metric
}

// descend improves a candidate that keeps to the budget, and returns another that
// does, even with an error. It updates the multiplier, for the next descent.
func (s *shooter) descend(ctx context.Context, start candidate, m *merit, tolerance float64) (candidate, error) {
	var last candidate
	result, err := m.Minimize(func(x []float64) (_ quasinewton.Evaluation, err error) {
		last, err = s.run(ctx, start.encoding, x)
		if err == nil {
			return s.evaluate(*m, last), nil
		}
		if !errors.Is(err, errWorkLimit) { // Such as a norm that runs away, which only rules out one schedule.
			err = ctx.Err()
		}
		return quasinewton.Evaluation{Value: math.Inf(1)}, err
	}, start.x, 100*tolerance, quasinewton.Settings{
		Tolerance: tolerance, MaxSteps: 30, Restarts: 20, Metric: func() []float64 { return s.metric(last) },
	})

	spare := s.task.shooter(len(start.arcs)) // The result must meet the budget even if the work has run out.
	p, failure := spare.run(ctx, start.encoding, result.X)
	if over := s.overspend(p, s.task.Budget); failure == nil && (over > 0 || over > -0.01 && m.Multiplier > 0) {
		p, failure = spare.fit(ctx, p, s.task.Budget)
	}
	if failure != nil || start.value < p.value {
		p = start
	}
	p.stop = map[quasinewton.Stop]Stop{
		quasinewton.Converged: Converged, quasinewton.Stalled: Stalled, quasinewton.StepLimit: WorkLimit,
	}[result.Stop]
	return p, cmp.Or(ctx.Err(), err)
}
