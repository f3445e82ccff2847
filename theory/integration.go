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
	"github.com/margincheck/margincheck/theory/internal/network"
	"github.com/margincheck/margincheck/theory/internal/system"
	"github.com/margincheck/margincheck/theory/internal/teacher"
)

// Options steer a solution. The zero value gives the defaults.
type Options struct {
	// MaxWork limits the number of margins at which the policy is evaluated, where finding one of its edges
	// counts as 20. It counts evaluations, not seconds, so results are reproducible. The default is 3e8.
	MaxWork int64
	// Progress, if set, receives the fraction of the work done.
	Progress func(fraction float64)

	d int // the dimension, if known: it decides when a jump in time takes effect, and how near a switch may be
}

const (
	defaultMaxWork = 3e8
	// smallCount is the Q, M or regret below which their tolerance is absolute.
	smallCount = 1e-3
)

// integration follows the system of a problem to a horizon, within the limit on work.
type integration struct {
	system.System
	Options
	problem   model.Problem
	horizon   float64
	switches  margin.Switches
	slider    *slider // of the solution in hand, if it can slide
	otherWork int64   // done outside the system
}

func (o Options) integration(p model.Problem, times []float64) (*integration, error) {
	sys, err := system.New(p)
	if err := cmp.Or(err, model.ValidateTimes(times)); err != nil {
		return nil, err
	}
	if o.MaxWork < 0 {
		return nil, fail.Invalid("the limit on work is %d: it must be at least 0", o.MaxWork)
	}
	o.MaxWork = cmp.Or(o.MaxWork, defaultMaxWork)
	horizon := times[len(times)-1]
	return &integration{System: sys, Options: o, problem: p, horizon: horizon, switches: margin.SwitchesOf(p)}, nil
}

// visitor sees the points of a solution, and may end it.
type visitor = func(t float64, y []float64) error

var errTooMuchWork = errors.New("its limit on work")

// meter returns a visitor that keeps the limit on work, and reports the way to the
// horizon as the progress between two fractions.
func (in *integration) meter(from, to float64) visitor {
	shown := from
	return func(t float64, _ []float64) error {
		used := float64(in.Work()+in.otherWork) / float64(in.MaxWork)
		if used > 1 {
			return fail.NoAnswer("at t = %.4g the ODE reached %w, %.3g evaluations: the policy or the rule jumps too "+
				"often, in the margin or in time; try a shorter horizon, or simulate",
				t, errTooMuchWork, float64(in.MaxWork))
		}
		if in.Progress != nil {
			shown = max(shown, from+(to-from)*math.Log1p(t)/math.Log1p(in.horizon), used)
			in.Progress(shown)
		}
		return nil
	}
}

func (in *integration) switchesAt(dst []float64, t float64, y []float64) []float64 {
	return in.switches.Append(dst, in.State(t, y))
}

// equation returns the ODE of the limit, with this local error.
func (in *integration) equation(tol float64, visit visitor) (ode.System, *slider) {
	equation := in.Equation()
	equation.Tolerance = func(y, dst []float64) { in.SetTolerances(dst, y, tol, smallCount, smallCount) }
	equation.MaxStep, equation.Visit = longestStep(in.problem, in.horizon), visit
	s := &slider{integration: in}
	if in.switches != nil {
		equation.F, equation.Switches, equation.Cross = s.drift, s.otherSwitches, s.cross
		equation.Visit = func(t float64, y []float64) error {
			s.settle(t, y)
			return visit(t, y)
		}
	}
	return equation, s
}

// solve returns the solution at each time or, with an error, at the times before it.
func (in *integration) solve(ctx context.Context, tol float64, visit visitor, times []float64) (Trajectory, error) {
	var result Trajectory
	var equation ode.System
	equation, in.slider = in.equation(tol, visit)
	solver := ode.NewSolver(equation, 0, in.Start())
	bayesRate := BayesRate(in.problem.Delta, in.problem.Noise)
	for _, t := range times {
		if err := margin.Advance(ctx, solver, in.problem, t); err != nil {
			return result, explain(err)
		}
		point := in.Measure(t, solver.Y)
		regret := point.Cost - bayesRate*t
		switch sys := in.System.(type) {
		case *teacher.System:
			regret = sys.Regret(t, solver.Y)
		case *network.Equations:
			result.Units = append(result.Units, Units{Network: sys.Network(solver.Y)})
		}
		result.Points, result.Regret = append(result.Points, point), append(result.Regret, regret)
		result.Slid = append(result.Slid, in.slider.slid)
		result.Sides = append(result.Sides, in.slider.shares(t, solver.Y))
	}
	return result, nil
}

// explain puts an error of the solver in the terms of the problem.
func explain(err error) error {
	if stall, ok := errors.AsType[*ode.StallError](err); ok {
		return fail.NoAnswer("the ODE cannot get past t = %.4g: there the policy turns itself on and off "+
			"without end, at two switches at once or at one that it does not declare (model.Switched); "+
			"simulate can run it", stall.T)
	}
	if prob, ok := errors.AsType[*model.ProbError](err); ok {
		prob.T = margin.ShownTime(prob.T)
	}
	return err
}
