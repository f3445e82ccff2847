// Package control holds the claims about myopic policies, tuned schedules and the global optimum.
package control

import (
	"context"
	"slices"
	"sync"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/control"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

const (
	paperBudget = "Cui, Mignacco and Mori (arXiv:2610.23477), selection under a budget"
	paperCost   = "Cui, Mignacco and Mori (arXiv:2610.23477), the cumulative cost"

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

// trial is one run of a test, with the solver that it tests.
type trial struct {
	*claim.T
	solver solver
}

func (t trial) solve(task control.Task, family control.Family) control.Result {
	return claim.Must(t.solver(t.Ctx, task, family))
}

// at returns the limit of a policy at one time.
func (t trial) at(task control.Task, policy model.Policy, time float64) model.Point {
	task.Problem.Policy = policy
	return t.LimitAt(task.Problem, time)
}

// fault is a wrong solver.
type fault struct {
	name  string
	wrong solver
}

func (solve solver) claim(c verify.Claim, test func(trial), faults ...fault) verify.Claim {
	wrong := map[string]solver{}
	for _, f := range faults {
		wrong[f.name] = f.wrong
	}
	return claim.New(c, func(t *claim.T, side solver) { test(trial{t, side}) }, solve, wrong)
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
