// Package control holds the claims about myopic policys, tuned schedules and the global optimum.
package control

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory"
	"github.com/margincheck/margincheck/theory/control"
	"github.com/margincheck/margincheck/verify"
)

const (
	paperBudget = "Cui, Mignacco and Mori (arXiv:2610.23477), selection under a budget"
	paperCost   = "Cui, Mignacco and Mori (arXiv:2610.23477), the cumulative cost"
	derived     = "derived here"

	// resolved is the uncertainty in a comparison of two values.
	resolved       = 1e-6
	budgetReason   = "the promise for a budget"
	edgeReason     = "the precision of a tuned edge"
	digitsReason   = "the printed digits"
	resolvedReason = "the ODE is accurate to 1e-10, and a budget is met to 2e-7"
)

// Claims returns the claims of this area.
func Claims() []verify.Claim {
	solve := remembered()
	return slices.Concat(
		optimumClaims(solve), leastCostClaims(solve), publishedClaims(solve), myopicClaims(solve),
		budgetClaims(solve), costClaims(solve), []verify.Claim{gaussClaim()})
}

// solver is the side that the claims test, and that their faults replace.
type solver func(ctx context.Context, t control.Task, family control.Family) (control.Result, error)

// remembered solves each task once, since many claims read the same tables.
func remembered() solver {
	type key struct {
		control.Task
		control.Family
	}
	type entry struct {
		sync.Mutex
		results []control.Result
	}
	var entries sync.Map
	return func(ctx context.Context, t control.Task, family control.Family) (_ control.Result, err error) {
		stored, _ := entries.LoadOrStore(key{t, family}, new(entry))
		e := stored.(*entry)
		e.Lock()
		defer e.Unlock()
		if e.results == nil {
			e.results, err = control.Optimize(ctx, t, family)
			if err != nil {
				return control.Result{}, err
			}
		}
		return e.results[0], e.results[0].Err
	}
}

// trial is one run of a test. It keeps the first error, after which its results are empty.
type trial struct {
	verify.Env
	ctx    context.Context
	solver solver
	checks []verify.Check
	err    error
}

func (t *trial) add(checks ...verify.Check) { t.checks = append(t.checks, checks...) }

// failed keeps the error if it is the first, and reports whether there has been one.
func (t *trial) failed(err error) bool {
	t.err = cmp.Or(t.err, err)
	return t.err != nil
}

func (t *trial) solve(task control.Task, family control.Family) (r control.Result) {
	if t.err == nil {
		r, t.err = t.solver(t.ctx, task, family)
	}
	return r
}

// at returns the limit of a policy at one time.
func (t *trial) at(task control.Task, policy model.Policy, time float64) model.Point {
	task.Problem.Policy = policy
	limit, err := theory.Limit(t.ctx, task.Problem, []float64{time})
	if t.failed(err) {
		return model.Point{}
	}
	return limit.Points[0]
}

func (solve solver) test(body func(*trial)) verify.Test {
	return func(ctx context.Context, env verify.Env) ([]verify.Check, error) {
		t := trial{Env: env, ctx: ctx, solver: solve}
		body(&t)
		return t.checks, t.err
	}
}

// fault is a wrong solver.
type fault struct {
	name  string
	wrong solver
}

func (solve solver) claim(c verify.Claim, body func(*trial), faults ...fault) verify.Claim {
	c.Test = solve.test(body)
	for _, f := range faults {
		c.Faults = append(c.Faults, verify.Fault{Name: f.name, Test: f.wrong.test(body)})
	}
	return c
}

// misreading solves another task than the one that it is given.
func (solve solver) misreading(name string, change func(*control.Task)) fault {
	return fault{name, func(ctx context.Context, t control.Task, family control.Family) (control.Result, error) {
		change(&t)
		return solve(ctx, t, family)
	}}
}

// mistaking answers for one family with another.
func (solve solver) mistaking(asked, given control.Family) fault {
	name := string(given) + " in place of " + string(asked)
	return fault{name, func(ctx context.Context, t control.Task, family control.Family) (control.Result, error) {
		if family == asked {
			family = given
		}
		return solve(ctx, t, family)
	}}
}
