package claim

import (
	"cmp"
	"context"
	"fmt"

	"github.com/margincheck/margincheck/internal/catalog"
	"github.com/margincheck/margincheck/internal/evidence"
	"github.com/margincheck/margincheck/internal/num/stats"
	"github.com/margincheck/margincheck/internal/parallel"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/theory"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
)

// T is one run of a test. Like a testing.T, it collects what the test finds, and an error ends the test at once.
type T struct {
	verify.Env
	Ctx context.Context

	prefix string
	checks *[]verify.Check
}

// fatal carries an error from [Require] up to [Try].
type fatal struct{ error }

// Try runs f, and returns the error with which [Require] ended it, if any.
func Try(f func()) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case fatal:
			err = cause.error
		default:
			panic(cause)
		}
	}()
	f()
	return nil
}

// On returns the test of one side.
func On[Side any](test Test[Side], side Side) verify.Test {
	return func(ctx context.Context, env verify.Env) (checks []verify.Check, _ error) {
		err := Try(func() { test(&T{Env: env, Ctx: ctx, checks: &checks}, side) })
		return checks, cmp.Or(err, ctx.Err())
	}
}

// Require ends the running test with the error, if there is one.
func Require(err error) {
	if err != nil {
		panic(fatal{err})
	}
}

// Must is [Require] for a call that also returns a value.
func Must[V any](value V, err error) V {
	Require(err)
	return value
}

// Add records comparisons.
func (t *T) Add(checks ...verify.Check) {
	for _, c := range checks {
		c.Name = t.prefix + c.Name
		*t.checks = append(*t.checks, c)
	}
}

// Under returns the same test, but with this label before the name of each comparison that it adds.
func (t T) Under(format string, args ...any) *T {
	t.prefix += fmt.Sprintf(format, args...) + ": "
	return &t
}

// SetHeadline attaches a summary to the first comparison, which must already have been added.
func (t *T) SetHeadline(h evidence.Headline) { (*t.checks)[0].Headline = &h }

// WithPolicy returns the problem under a policy as a user types it.
func (t *T) WithPolicy(p model.Problem, policy string, horizon float64) model.Problem {
	p, _, err := catalog.WithPolicy(t.Ctx, p, policy, horizon)
	return Must(p, err)
}

// Limit solves the ODE.
func (t *T) Limit(p model.Problem, times ...float64) theory.Trajectory {
	return Must(theory.Limit(t.Ctx, p, times))
}

// LimitAt returns the limit at one time.
func (t *T) LimitAt(p model.Problem, time float64) model.Point { return t.Limit(p, time).Points[0] }

// Each hands over every run of a simulation, in order.
func (t *T) Each(p model.Problem, o sim.Options, use func(run []model.Point)) {
	o.Workers = cmp.Or(o.Workers, t.Workers)
	Require(sim.Each(t.Ctx, p, o, func(_ int, run []model.Point) error {
		use(run)
		return nil
	}))
}

// Ensemble returns the moments of a simulation's runs.
func (t *T) Ensemble(p model.Problem, o sim.Options) sim.Summary {
	o.Workers = t.Workers
	return Must(sim.Ensemble(t.Ctx, p, o))
}

// Map returns work(i) for each i below n, computed on all the test's cores. The work may not call [T.Add].
func Map[V any](t *T, n int, work func(i int) V) []V {
	return Must(parallel.Map(t.Ctx, n, t.Workers, func(_ context.Context, i int) (value V, _ error) {
		err := Try(func() { value = work(i) })
		return value, err
	}))
}

// Mean returns the mean of one figure over independent runs.
func Mean[Run any](runs []Run, figure func(Run) float64) check.Sampled {
	var m stats.Moments
	for _, run := range runs {
		m.Add(figure(run))
	}
	return check.MeanOf(m)
}
