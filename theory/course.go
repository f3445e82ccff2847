package theory

import (
	"cmp"
	"context"
	"errors"
	"math"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/ode"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/internal/margin"
)

// Options steer a solution. The zero value gives the defaults.
type Options struct {
	// MaxWork limits the margins at which the policy and the rule are evaluated, where finding an
	// edge of the policy counts as 20. It is no time, so that a result repeats. The default is 3e8.
	MaxWork int64
	// Progress, if set, receives the fraction of the work done.
	Progress func(fraction float64)
}

const defaultMaxWork, edgeWork = 3e8, 20

// equations is the ODE of a problem, in coordinates of its own.
type equations interface {
	start() []float64
	// system takes the relative error that a step may make.
	system(tol float64) ode.System
	stateAt(t float64, y []float64) model.State
	measure(t float64, y []float64) (_ model.Point, regret float64)
	// displace adds to ln tan(θ/2), ln q and Q.
	displace(y []float64, angle, norm, queries float64)
	// spent returns the work so far.
	spent() int64
}

// course follows equations to a horizon, within the limit on work.
type course struct {
	equations
	Options
	problem model.Problem
	horizon float64
}

// validate refuses a problem that has no ODE, or a feature that the method lacks.
func validate(p model.Problem, method string, supported model.Feature) error {
	if err := cmp.Or(p.Validate(), p.Only(method, supported)); err != nil || p.Adaptive == nil {
		return err
	}
	return fail.NoAnswer("this policy has memory, so it has no ODE; simulate and stream can run it")
}

func (o Options) course(e equations, p model.Problem, times []float64) (*course, error) {
	if o.MaxWork < 0 {
		return nil, fail.Invalid("the limit on work is %d: it must be at least 0", o.MaxWork)
	}
	if err := model.ValidateTimes(times); err != nil {
		return nil, err
	}
	o.MaxWork = cmp.Or(o.MaxWork, defaultMaxWork)
	return &course{e, o, p, times[len(times)-1]}, nil
}

// switchesAlong returns the switches of the policy and the rule in some coordinates, or nil if there are none.
func switchesAlong(p model.Problem, state func(t float64, y []float64) model.State) func(dst []float64, t float64, y []float64) []float64 {
	var parts []model.Switched
	for _, part := range [...]any{p.Policy, p.Rule} {
		if switched, ok := part.(model.Switched); ok && len(switched.Switches(nil, p.Start())) > 0 {
			parts = append(parts, switched)
		}
	}
	if parts == nil {
		return nil
	}
	return func(dst []float64, t float64, y []float64) []float64 {
		for _, part := range parts {
			dst = part.Switches(dst, state(t, y))
		}
		return dst
	}
}

// visitor sees the points of a solution, and may end it.
type visitor = func(t float64, y []float64) error

var errTooMuchWork = errors.New("its limit on work")

// meter returns a visitor that keeps the limit on work, and reports the way to the
// horizon as the progress between two fractions.
func (c *course) meter(from, to float64) visitor {
	shown := from
	return func(t float64, _ []float64) error {
		used := float64(c.spent()) / float64(c.MaxWork)
		if used > 1 {
			return fail.NoAnswer("at t = %.4g the ODE reached %w, %.3g evaluations: the policy or the rule "+
				"jumps too often, in the margin or in time; try a shorter horizon, or simulate", t, errTooMuchWork, float64(c.MaxWork))
		}
		if c.Progress != nil {
			shown = max(shown, from+(to-from)*math.Log1p(t)/math.Log1p(c.horizon), used)
			c.Progress(shown)
		}
		return nil
	}
}

// solver starts a solution at a point.
func (c *course) solver(tol float64, visit visitor, t float64, y []float64) *ode.Solver {
	system := c.system(tol)
	system.Visit, system.MaxStep = visit, longestStep(c.problem, c.horizon)
	return ode.NewSolver(system, t, y)
}

// solve returns the solution at each time or, with an error, at the times before it.
func (c *course) solve(ctx context.Context, tol float64, visit visitor, times []float64) (points []model.Point, regrets []float64, _ error) {
	solver := c.solver(tol, visit, 0, c.start())
	for _, t := range times {
		err := margin.Advance(ctx, solver, c.problem, t)
		if stall, ok := errors.AsType[*ode.StallError](err); ok {
			return nil, nil, fail.NoAnswer("the ODE cannot get past t = %.4g: the policy slides along its own switch there, "+
				"or switches too often; simulate can run it", stall.T)
		}
		if prob, ok := errors.AsType[*model.ProbError](err); ok {
			prob.T = margin.ShownTime(prob.T)
		}
		if err != nil {
			return points, regrets, err
		}
		point, regret := c.measure(t, solver.Y)
		points, regrets = append(points, point), append(regrets, regret)
	}
	return points, regrets, nil
}
