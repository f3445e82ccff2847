package sim

import (
	"context"
	"fmt"

	"github.com/margincheck/margincheck/model"
)

// chain is one engine's representation of the student.
type chain interface {
	// start puts the student at (m0, q0), after the learner has been reset.
	start()
	// advance takes steps towards step number to. It may stop short, after a few
	// milliseconds, so that the runner can notice a cancellation.
	advance(to int64) error
	// measure brings the learner's Overlap, Norm2 and Perp up to date.
	measure()
}

// runner performs runs one after another, reusing its memory.
type runner struct {
	*learner
	chain    chain
	options  Options
	advanced func(steps int64)
}

func newRunner(p model.Problem, o Options, plan Plan, advanced func(steps int64)) *runner {
	r := &runner{learner: newLearner(p, o.D), options: o, advanced: advanced}
	switch plan.Engine {
	case Vector:
		r.chain = newVector(r.learner, o.Inputs, plan.Kernel)
	default:
		r.chain = newReduced(r.learner, plan.Kernel)
	}
	return r
}

func (r *runner) run(ctx context.Context, index int) ([]model.Point, error) {
	r.reset(r.options.Seed, index)
	r.chain.start()
	points := make([]model.Point, len(r.options.Times))
	for i, t := range r.options.Times {
		if err := r.runTo(ctx, stepsAt(t, r.d)); err != nil {
			return nil, fmt.Errorf("run %d at d = %d: %w", index+1, r.d, err)
		}
		points[i] = r.point()
	}
	return points, nil
}

func (r *runner) runTo(ctx context.Context, to int64) error {
	for r.step < to {
		if err := ctx.Err(); err != nil {
			return err
		}
		before := r.step
		err := r.chain.advance(to)
		r.chain.measure()
		// Divergence comes first: it makes the margin NaN, and a policy fail.
		if q := r.state.Norm2; !(1/model.MaxNorm2 <= q && q <= model.MaxNorm2) {
			return fmt.Errorf("%w: q had left the range from %.0e to %.0e by t = %.4g; try a smaller η or horizon",
				model.ErrDiverged, 1/model.MaxNorm2, model.MaxNorm2, r.time())
		}
		if err != nil {
			return err
		}
		r.advanced(r.step - before)
	}
	return nil
}
