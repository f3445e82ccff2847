package sim

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/rounding"
	"github.com/margincheck/margincheck/model"
)

// chain is one engine's representation of the student.
type chain interface {
	// start puts the student at (m0, q0), after the learner has been reset.
	start()
	// advance takes steps towards step number to, and leaves the learner's Overlap, Norm2 and Perp up to date.
	// It may stop short, after a few milliseconds, so that the runner can notice a cancellation.
	advance(to int64) error
}

// runner performs runs one after another, reusing its memory.
type runner struct {
	*learner
	chain    chain
	options  Options
	plan     Plan
	progress *progress
}

// outcome is one finished run.
type outcome struct {
	points  []model.Point
	reached int   // the number of points before the run stalled or failed, or all of them. The rest are NaN.
	events  int64 // the samples that it looked at
	err     error // what ended it early, unless that was a stall which the options allow
}

// fatal reports whether the run ends its ensemble. After a divergence the earlier output times still count.
func (o outcome) fatal() bool { return o.err != nil && !errors.Is(o.err, model.ErrDiverged) }

func newRunner(p model.Problem, o Options, plan Plan, progress *progress) *runner {
	r := &runner{learner: newLearner(p, o.D), options: o, plan: plan, progress: progress}
	switch {
	case p.Mixture != nil:
		r.chain = newMixed(r.learner, plan.Engine)
	case p.Network != nil:
		r.chain = newTwoLayer(r.learner, plan.Engine)
	case plan.Engine == Vector:
		r.chain = newVector(r.learner, o.Inputs, plan.Kernel)
	case plan.Engine == Event:
		r.chain = newEvent(r.learner, plan.MaxEvents)
	default:
		r.chain = newReduced(r.learner, plan.Kernel)
	}
	return r
}

func (r *runner) run(ctx context.Context, index int) outcome {
	r.reset(r.options.Seed, index)
	r.chain.start()
	result := outcome{points: make([]model.Point, 0, len(r.options.Times))}
	for _, t := range r.options.Times {
		err := r.runTo(ctx, index, stepsAt(t, r.d))
		if errors.Is(err, errCapped) {
			if r.options.AllowStalls {
				break
			}
			err = fail.NoAnswer("it stalled, and was given up after %d events at t = %.3g with the error still %.2g; "+
				"stalls are rarer at a larger d, and simulate counts them", r.events(), r.time(), r.point().Error)
		}
		if err != nil {
			result.err = fmt.Errorf("run %d at d = %d: %w", index+1, r.d, err)
			break
		}
		result.points = append(result.points, r.point())
	}
	result.reached, result.events = len(result.points), r.events()
	for _, t := range r.options.Times[result.reached:] {
		unknown := model.Point{T: rounding.Time(t, r.d)}
		for _, q := range r.problem.Quantities() {
			unknown.Set(q, math.NaN())
		}
		result.points = append(result.points, unknown)
	}
	if !result.fatal() {
		r.progress.reach(float64(index + 1))
	}
	return result
}

func (r *runner) events() int64 {
	if e, ok := r.chain.(*event); ok {
		return e.events
	}
	return r.step
}

func (r *runner) runTo(ctx context.Context, index int, to int64) error {
	for r.step < to {
		if err := ctx.Err(); err != nil {
			return err
		}
		err := r.chain.advance(to)
		// Divergence comes first: it makes the margin NaN, and a policy fail.
		if diverged(r.state.Norm2) {
			return fmt.Errorf("%w: q had left the range from %.0e to %.0e by t = %.4g; try a smaller η or horizon",
				model.ErrDiverged, 1/model.MaxNorm2, model.MaxNorm2, r.time())
		}
		if err != nil {
			return err
		}
		// For the event engine the share is an estimate.
		share := float64(r.events()) / cmp.Or(r.plan.Events, r.options.horizon()*float64(r.d))
		r.progress.reach(float64(index) + min(share, 1))
	}
	return nil
}

func diverged(q float64) bool { return !(1/model.MaxNorm2 <= q && q <= model.MaxNorm2) }
