// Package validation puts policies through every test that the project has: their
// promises, their convergence, their growth, and their distance from the optimum.
package validation

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/timegrid"
	"github.com/margincheck/margincheck/internal/parallel"
	"github.com/margincheck/margincheck/internal/policy/wellformed"
	"github.com/margincheck/margincheck/internal/study/extrapolation"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/theory"
	"github.com/margincheck/margincheck/theory/control"
	"github.com/margincheck/margincheck/verify"
)

// DefaultRuns is the usual number of runs at each dimension.
const DefaultRuns = 2000

// maxEntries limits a league.
const maxEntries = 50

// Request says what to validate, and how hard.
type Request struct {
	// Task is what the policies are for. A Budget of 0 means the last one's own query rate.
	Task    control.Task
	Entries []Entry
	Design  verify.Design // of each convergence study, which is at the horizon
	// Inputs are laws other than the Gaussian with which to repeat the study, at InputDims.
	Inputs    []sim.Inputs
	InputDims []int
}

// League holds all that was found.
type League struct {
	Task     control.Task // with the budget filled in
	Results  []Result     // in the order of the entries
	Ranking  Ranking
	Warnings []string
}

// Last returns the result of the last entry.
func (l League) Last() Result { return l.Results[len(l.Results)-1] }

// Result is what was found of one policy.
type Result struct {
	Problem       model.Problem
	Given, Policy string // its name as given, and with one value for each parameter
	Tuning        Tuning
	Promises      []wellformed.Finding
	Studies       []Study // the Gaussian one first

	// Final is the limit at the horizon, whose quantities are NaN if none was found.
	// Path leads there, or for a policy with memory is the mean at the largest d.
	Final model.Point
	Path  []model.Point
	Late  Late

	setsBudget bool // its own query rate is the budget
	warnings   []string
}

// HasMemory reports whether the policy has no ODE, so that its limit is extrapolated in d.
func (r Result) HasMemory() bool { return r.Problem.Adaptive != nil }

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
		p, _, err := e.Build(ctx, e.First())
		switch {
		case err != nil:
		case r.ownBudget() && i == len(r.Entries)-1 && (e.Tunable() || p.Adaptive != nil):
			err = needsBudget("to tune a policy, or to rank one with memory")
		case e.Tunable():
			err = e.checkSize()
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
// nothing to judge, as when it gives no probability or slides along its own switch.
func Run(ctx context.Context, request Request) (l League, err error) {
	ownBudget := request.ownBudget()
	if ownBudget {
		if request.Task.Budget, err = request.rateOfLast(ctx); err != nil {
			return League{}, err
		}
	}
	l = League{Task: request.Task, Results: make([]Result, len(request.Entries))}
	// The search for the optimum uses one core, so it runs beside the rest.
	jobs := []func(context.Context) error{
		func(ctx context.Context) (err error) {
			for i := 0; i < len(l.Results) && err == nil; i++ {
				if l.Results[i], err = request.validate(ctx, i); err != nil && len(l.Results) > 1 {
					err = fmt.Errorf("policy %d: %w", i+1, err)
				}
			}
			return err
		},
		func(ctx context.Context) (err error) {
			l.Ranking, err = rank(ctx, request.Task, request.times())
			return err
		},
	}
	_, err = parallel.Map(ctx, len(jobs), request.Design.Sim.Workers,
		func(ctx context.Context, i int) (struct{}, error) { return struct{}{}, jobs[i](ctx) })
	if err != nil {
		return League{}, err
	}
	l.Results[len(l.Results)-1].setsBudget = ownBudget
	for _, r := range l.Results {
		for _, warning := range r.warnings {
			if len(l.Results) > 1 {
				warning = r.Policy + ": " + warning
			}
			l.Warnings = append(l.Warnings, warning)
		}
	}
	l.Warnings = append(l.Warnings, l.Ranking.warnings...)
	return l, nil
}

// times returns those of a path.
func (r Request) times() []float64 { return timegrid.Dense([]float64{0, r.Task.Horizon}) }

func (r Request) rateOfLast(ctx context.Context) (float64, error) {
	last := r.Entries[len(r.Entries)-1]
	final, err := (&tuner{entry: last, task: r.Task}).limit(ctx, last.First(), true)
	if err == nil && final.Queries == 0 {
		err = needsBudget("for a policy that queries nothing")
	}
	return min(final.Queries/r.Task.Horizon, 1), err
}

// choose builds an entry's policy, or the best one that it can be.
func (r Request) choose(ctx context.Context, e Entry) (Result, error) {
	result, x := Result{Given: e.Given}, e.First()
	if e.Tunable() {
		var err error
		result.Tuning, result.warnings, err = r.tune(ctx, e)
		if err != nil {
			return Result{}, err
		}
		x = result.Tuning.Best.Values
	}
	p, warnings, err := e.Build(ctx, x)
	result.Problem, result.Policy, result.warnings = p, e.Text(x), append(result.warnings, warnings...)
	return result, err
}

func (r Request) validate(ctx context.Context, index int) (Result, error) {
	result, err := r.choose(ctx, r.Entries[index])
	if err != nil {
		return Result{}, err
	}
	p := result.Problem
	if !result.HasMemory() {
		limit, err := theory.Limit(ctx, p, r.times())
		if err != nil {
			return Result{}, err
		}
		result.Path, result.Final = limit.Points, limit.Points[len(limit.Points)-1]
	}
	if result.Promises, err = wellformed.Check(ctx, p, r.Task.Horizon, r.Design.Sim.Seed); err != nil {
		return Result{}, err
	}
	if result.Studies, err = r.study(ctx, p, index); err != nil {
		return Result{}, err
	}
	result.warnings = slices.Concat(result.warnings, result.Studies[0].Warnings)
	if runs := result.Studies[0].Extrapolation; runs != nil {
		nan := math.NaN()
		result.Path, result.Final = runs.Path, model.Point{T: r.Task.Horizon, Overlap: nan, Norm2: nan, Mistakes: nan}
		missing := slices.ContainsFunc(runs.Limits, func(l extrapolation.Limit) bool { return math.IsNaN(l.Value) })
		for _, limit := range runs.Limits {
			if missing { // A run has a limit as a whole, or none.
				limit.Value = nan
			}
			result.Final.Set(limit.Quantity, limit.Value)
		}
		result.Final.Queries = min(result.Final.Queries, r.Task.Horizon)
		result.Late = unknownGrowth("a policy with memory has no ODE to follow to large times")
		return result, nil
	}
	result.Late, err = nameGrowth(ctx, p)
	return result, err
}
