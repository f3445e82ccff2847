// Package validation puts policies through every test that the project has: their
// promises, their convergence, their growth, and their distance from the optimum.
package validation

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/margincheck/margincheck/internal/catalog"
	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/search"
	"github.com/margincheck/margincheck/internal/parallel"
	"github.com/margincheck/margincheck/internal/policy/wellformed"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/theory"
	"github.com/margincheck/margincheck/theory/control"
	"github.com/margincheck/margincheck/verify"
)

// maxEntries limits a league.
const maxEntries = 50

// Request says what to validate, and how hard.
type Request struct {
	// Task is what the policies are for. A Budget of 0 means the last one's own query rate.
	Task    control.Task
	Entries []Entry
	// Learners has the parameters of the learner that are tuned with each policy, if any.
	Learners catalog.Learners
	Design   verify.Design // of each convergence study, which is at the horizon
	// Inputs are laws other than the Gaussian with which to repeat the study, at InputDims.
	Inputs    []sim.Inputs
	InputDims []int
}

// Check finds bad input before any work. The studies of a tuned policy are checked once it is chosen.
func (r Request) Check(ctx context.Context) error {
	if n := len(r.Entries); n == 0 || n > maxEntries {
		return fail.Invalid("a league takes from 1 to %d policies, and this one has %d", maxEntries, n)
	}
	// A setting that no family covers is no reason to refuse, so the task is checked without it.
	task := r.Task
	task.Problem, task.Budget = model.Problem{Rule: model.Adatron{}, Eta: 1, Q0: 1}, cmp.Or(task.Budget, 1)
	if err := cmp.Or(r.Task.Problem.ValidateLearner(), task.Validate()); err != nil {
		return err
	}
	for i, e := range r.Entries {
		namesake := func(other Entry) bool { return other.Label == e.Label }
		if e.Label != "" && slices.ContainsFunc(r.Entries[:i], namesake) {
			return fail.Param("policy", strconv.Quote(e.Label+"="+e.Given), "another policy has this name")
		}
		p, _, err := r.build(ctx, e, search.First(r.parameters(e)))
		switch {
		case err != nil:
		case r.ownBudget() && i == len(r.Entries)-1 && (r.tunable(e) || p.Adaptive != nil):
			err = needsBudget("to tune a policy, or to rank one with memory")
		case r.tunable(e):
			err = r.checkSize(e)
		default:
			_, err = r.designs(p)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r Request) ownBudget() bool { return r.Task.Objective == control.Error && r.Task.Budget == 0 }

// Run validates the policies of a checked request. It returns an error if one gives
// nothing to judge, as when it gives no probability.
func Run(ctx context.Context, r Request) (_ League, err error) {
	ownBudget := r.ownBudget()
	if ownBudget {
		if r.Task.Budget, err = r.rateOfLast(ctx); err != nil {
			return League{}, err
		}
	}
	p := r.Task.Problem
	l := League{Task: r.Task, Lower: math.NaN(), BayesRate: theory.BayesRate(p.Delta, p.Noise)}
	for i := range r.Entries {
		result, err := r.choose(ctx, i)
		if err != nil {
			return League{}, r.aboutEntry(i, err)
		}
		result.setsBudget = ownBudget && i == len(r.Entries)-1
		l.Policies = append(l.Policies, result)
	}
	if r.Learners.Parameters != nil {
		l.adoptBestLearner()
	}
	// The search for the optimum uses one core, so it runs beside the studies.
	jobs := []func(context.Context) error{
		func(ctx context.Context) error { return r.examineAll(ctx, l.Policies) },
		l.addRivals,
	}
	if p.Network != nil {
		jobs[1] = func(ctx context.Context) error { return l.addBuiltInRivals(ctx, r) }
	}
	_, err = parallel.Map(ctx, len(jobs), r.Design.Sim.Workers,
		func(ctx context.Context, i int) (struct{}, error) { return struct{}{}, jobs[i](ctx) })
	if err != nil {
		return League{}, err
	}
	for _, result := range l.Policies {
		for _, warning := range result.warnings {
			if len(l.Policies) > 1 {
				warning = result.Name + ": " + warning
			}
			l.Warnings = append(l.Warnings, warning)
		}
	}
	l.conclude()
	return l, nil
}

// adoptBestLearner gives the rivals the learner that was tuned with the best policy.
func (l *League) adoptBestLearner() {
	best := slices.MinFunc(l.Policies, func(a, b *Result) int { return compareTrials(a.Tuning.Best, b.Tuning.Best) })
	l.Task.Problem, l.Learner = best.Problem, best.Learner
	l.Task.Problem.Policy, l.Task.Problem.Adaptive = nil, nil
}

// progress returns what receives the progress of one entry in a stage: 0 for tuning, and 1 for the studies.
func (r Request) progress(stage, index int) func(fraction float64) {
	return func(fraction float64) {
		if show, n := r.Design.Sim.Progress, len(r.Entries); show != nil {
			show((float64(stage*n+index) + fraction) / float64(2*n))
		}
	}
}

// aboutEntry says which of several entries an error is about.
func (r Request) aboutEntry(index int, err error) error {
	if len(r.Entries) == 1 {
		return err
	}
	return fmt.Errorf("policy %d: %w", index+1, err)
}

func (r Request) rateOfLast(ctx context.Context) (float64, error) {
	last := r.Entries[len(r.Entries)-1]
	final, err := (&tuner{Request: r, entry: last}).limit(ctx, last.First(), true)
	if err == nil && final.Queries == 0 {
		err = needsBudget("for a policy that queries nothing")
	}
	return min(final.Queries/r.Task.Horizon, 1), err
}

// choose builds an entry's policy, or the best one that it can be.
func (r Request) choose(ctx context.Context, index int) (_ *Result, err error) {
	e := r.Entries[index]
	result, x := &Result{Given: e.Given, Label: e.Label, Low: math.NaN(), High: math.NaN()}, e.First()
	if r.tunable(e) {
		if result.Tuning, result.warnings, err = r.tune(ctx, index); err != nil {
			return nil, err
		}
		x = result.Tuning.Best.Values
	}
	p, warnings, err := r.build(ctx, e, x)
	result.Problem = p
	result.Policy, result.Learner = r.describe(e, x)
	result.Name = cmp.Or(e.Label, result.FullName())
	result.warnings = append(result.warnings, warnings...)
	return result, err
}

func (r Request) examineAll(ctx context.Context, results []*Result) error {
	for i, result := range results {
		if err := r.examine(ctx, result, i); err != nil {
			return r.aboutEntry(i, err)
		}
	}
	return nil
}

// examine finds the limit of a chosen policy, and runs its checks.
func (r Request) examine(ctx context.Context, result *Result, index int) (err error) {
	p := result.Problem
	if !result.Extrapolated() {
		if err := result.solve(ctx, r.Task); err != nil {
			return err
		}
	}
	if result.promises, err = wellformed.Check(ctx, p, r.Task.Horizon, r.Design.Sim.Seed); err != nil {
		return err
	}
	if result.Studies, err = r.study(ctx, p, index); err != nil {
		return err
	}
	result.warnings = append(result.warnings, result.Studies[0].Warnings...)
	result.Late = unknownGrowth("")
	switch {
	case result.Extrapolated():
		err = r.extrapolate(ctx, result)
	case p.Network == nil: // A network's ODE is too slow to follow that far.
		result.Late, err = nameGrowth(ctx, p)
	}
	return err
}
