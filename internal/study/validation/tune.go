package validation

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/parallel"
	"github.com/margincheck/margincheck/internal/policy/formula"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/theory"
	"github.com/margincheck/margincheck/theory/control"
	"github.com/margincheck/margincheck/verify"
)

// Trial is one choice of parameters, with its limit at the horizon.
type Trial struct {
	Values []float64
	Final  model.Point
	err    error // why it has none
}

// Tuning is how the parameters of a policy were chosen.
type Tuning struct {
	Parameters []formula.Parameter
	Trials     []Trial // in the order tried; empty if there was nothing to choose
	Best       Trial
	// Runs and D are those of each trial of a policy with memory, and 0 on the ODE.
	Runs, D int
}

// Continuous reports whether a parameter had a range.
func (t Tuning) Continuous() bool {
	return slices.ContainsFunc(t.Parameters, func(p formula.Parameter) bool { return p.Range })
}

// budgetSlack is the query rate by which a policy that was tuned to a budget may miss it.
const budgetSlack = 5e-7

// overspend returns the query rate in excess of the task's budget, or 0.
func overspend(task control.Task, final model.Point) float64 {
	if over := final.Queries/task.Horizon - task.Budget; task.Objective == control.Error && over > budgetSlack {
		return over
	}
	return 0
}

// Sorted returns the trials by their objective. Those over the budget come last.
func Sorted(task control.Task, trials []Trial) []Trial {
	return slices.SortedStableFunc(slices.Values(trials), func(a, b Trial) int {
		return cmp.Or(cmp.Compare(overspend(task, a.Final), overspend(task, b.Final)), cmp.Compare(task.Value(a.Final), task.Value(b.Final)))
	})
}

func needsBudget(reason string) error {
	return fail.Suggest(fail.Param("objective", control.Error, "needs a budget %s", reason), "", "budget")
}

// Limits on a continuous search.
const maxRanges, maxSearches = 8, 30

// tuner tries the parameters of one entry.
type tuner struct {
	Tuning
	entry    Entry
	task     control.Task
	design   verify.Design
	grid     [][]float64 // the combinations of the parameters that are no ranges
	ranges   []int       // the indices of those that are
	unsolved []Trial
}

func newTuner(ctx context.Context, e Entry, task control.Task, design verify.Design) (_ *tuner, err error) {
	t := &tuner{Tuning: Tuning{Parameters: e.Parameters}, entry: e, task: task, design: design}
	p, _, err := e.Build(ctx, e.least())
	if err != nil {
		return nil, err
	}
	if p.Adaptive != nil {
		t.Parameters, t.Runs, t.D = formula.Grids(e.Parameters), max(design.Sim.Runs/20, 20), slices.Max(append([]int{2}, design.Dims...))
	}
	for i, p := range t.Parameters {
		if p.Range {
			t.ranges = append(t.ranges, i)
		}
	}
	if t.grid, err = formula.Combinations(t.Parameters); len(t.ranges) > maxRanges || t.ranges != nil && len(t.grid) > maxSearches {
		err = fail.Param("policy", fmt.Sprintf("%.100q", e.Given), "a search takes at most %d ranges, with at most %d combinations of grids", maxRanges, maxSearches)
	}
	return t, err
}

// tune returns the parameters with the least objective within the budget, or else with the least queries.
func (t *tuner) tune(ctx context.Context) (_ Tuning, warnings []string, err error) {
	var best []Trial
	if t.ranges == nil {
		_, err = t.try(ctx, t.limit, t.grid...)
		best = t.Trials
	}
	for i := 0; t.ranges != nil && i < len(t.grid) && err == nil; i++ {
		var found Trial
		if found, err = (&search{tuner: t, fixed: t.grid[i]}).run(ctx); found.Values != nil {
			best = append(best, found)
		}
	}
	if err != nil {
		return Tuning{}, nil, err
	}
	if len(t.unsolved) > 0 {
		if len(best) == 0 {
			return Tuning{}, nil, t.unsolved[0].err
		}
		warnings = append(warnings, fmt.Sprintf("left out %d of the %d policies tried, such as %v",
			len(t.unsolved), len(t.unsolved)+len(t.Trials), t.unsolved[0].err))
	}
	t.Best = Sorted(t.task, best)[0]
	var edges []string
	for i, p := range t.Parameters {
		if p.AtEdge(t.Best.Values[i]) && !t.entry.whole {
			edges = append(edges, p.Name)
		}
	}
	if kind := map[bool]string{false: "grid", true: "range"}[t.Continuous()]; edges != nil {
		warnings = append(warnings, fmt.Sprintf("the best value of %s is at the edge of its %s; try one beyond it", strings.Join(edges, " and of "), kind))
	}
	return t.Tuning, warnings, nil
}

// solver returns the limit at the horizon, for one choice of values.
type solver func(ctx context.Context, x []float64) (model.Point, error)

// try finds the limit at each choice of values, and keeps it.
func (t *tuner) try(ctx context.Context, solve solver, choices ...[]float64) ([]Trial, error) {
	trials, err := parallel.Map(ctx, len(choices), t.design.Sim.Workers, func(ctx context.Context, i int) (trial Trial, err error) {
		trial.Values = choices[i]
		if trial.Final, err = solve(ctx, choices[i]); err == nil {
			return trial, nil
		}
		trial.err = fmt.Errorf("%s: %w", t.entry.Name(choices[i]), err)
		// A search may stray to where a formula is no probability, as at 0/0 on an end of its range.
		_, strayed := errors.AsType[*model.ProbError](err)
		if errors.Is(err, model.ErrNoAnswer) || errors.Is(err, model.ErrDiverged) || strayed && t.ranges != nil {
			return trial, nil
		}
		return trial, trial.err
	})
	for _, trial := range trials {
		if trial.err == nil {
			t.Trials = append(t.Trials, trial)
		} else {
			t.unsolved = append(t.unsolved, trial)
		}
	}
	return trials, err
}

func (t *tuner) estimate(ctx context.Context, x []float64) (model.Point, error) {
	p, _, err := t.entry.Build(ctx, x)
	if err != nil {
		return model.Point{}, err
	}
	return theory.Estimate(ctx, p, t.task.Horizon)
}

func (t *tuner) limit(ctx context.Context, x []float64) (model.Point, error) {
	p, _, err := t.entry.Build(ctx, x)
	if err != nil {
		return model.Point{}, err
	}
	times := []float64{t.task.Horizon}
	if p.Adaptive != nil {
		// The runs that judge the winner must not be those that chose it.
		o := t.design.Sim
		o.D, o.Runs, o.Times, o.Seed, o.Workers, o.Progress = t.D, t.Runs, times, ^o.Seed, 1, nil
		runs, err := sim.Ensemble(ctx, p, o)
		if err != nil {
			return model.Point{}, fail.Rename(err, "d", "dims")
		}
		return runs.Mean[0], nil
	}
	limit, err := theory.Limit(ctx, p, times)
	if err != nil {
		return model.Point{}, err
	}
	return limit.Points[0], nil
}
