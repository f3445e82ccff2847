package validation

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/search"
	"github.com/margincheck/margincheck/internal/parallel"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/theory"
	"github.com/margincheck/margincheck/theory/control"
)

// Trial is one choice of parameters, with its objective and its query rate at the horizon.
type Trial struct {
	Values           []float64
	Value, QueryRate float64
	score            float64
}

func compareTrials(a, b Trial) int { return cmp.Compare(a.score, b.score) }

// Tuning is how the parameters of a policy were chosen.
type Tuning struct {
	Parameters []search.Parameter
	Trials     []Trial // in the order tried; empty if there was nothing to choose
	Best       Trial
	// Runs and D are those of each trial of a policy without an ODE, and otherwise 0.
	Runs, D int
}

// Leaders returns up to n of the best trials, best first. Those over the budget come last.
func (t Tuning) Leaders(n int) []Trial {
	trials := slices.SortedStableFunc(slices.Values(t.Trials), compareTrials)
	return trials[:min(n, len(trials))]
}

// budgetSlack is the query rate by which a policy that was tuned to a budget may miss it.
const budgetSlack = 5e-7

// overspend returns the query rate in excess of the task's budget, or 0.
func overspend(task control.Task, queries float64) float64 {
	if over := queries/task.Horizon - task.Budget; task.Objective == control.Error && over > budgetSlack {
		return over
	}
	return 0
}

func needsBudget(reason string) error {
	return fail.Suggest(fail.Param("objective", control.Error, "needs a budget %s", reason), "", "budget")
}

// Limits on a search over ranges.
const maxRanges, maxSearches = 8, 30

// checkSize refuses a search that would take too long.
func (r Request) checkSize(e Entry) error {
	ranges, searches := 0, 1
	for _, p := range r.parameters(e) {
		if p.Range {
			ranges++
		} else {
			searches *= len(p.Values)
		}
	}
	if ranges > maxRanges || ranges > 0 && searches > maxSearches {
		return fail.Param("policy", fmt.Sprintf("%.100q", e.Given),
			"a search takes at most %d ranges, with at most %d combinations of grids", maxRanges, maxSearches)
	}
	return nil
}

// tuner tries the parameters of one entry.
type tuner struct {
	Request
	Tuning
	entry    Entry
	progress func(fraction float64)
	unsolved []error
}

// tune returns the parameters with the least objective within the budget, or else with the least queries.
func (r Request) tune(ctx context.Context, index int) (_ Tuning, warnings []string, _ error) {
	e := r.Entries[index]
	t := &tuner{Request: r, Tuning: Tuning{Parameters: r.parameters(e)}, entry: e, progress: r.progress(0, index)}
	best, err := t.search(ctx)
	if err != nil {
		return Tuning{}, nil, err
	}
	if len(t.Trials) == 0 {
		return Tuning{}, nil, t.unsolved[0]
	}
	if len(t.unsolved) > 0 {
		warnings = append(warnings, fmt.Sprintf("left out %d of the %d policies tried, such as %v",
			len(t.unsolved), len(t.unsolved)+len(t.Trials), t.unsolved[0]))
	}
	t.Best = t.Trials[t.index(best)]
	for i, p := range t.Parameters {
		if given := !e.BuiltIn || i >= len(e.Parameters); given && p.AtEdge(best[i]) {
			warnings = append(warnings, fmt.Sprintf(
				"the best %s, %g, is at the edge of the values given; try one beyond it", p.Name, best[i]))
		}
	}
	return t.Tuning, warnings, nil
}

// search returns the best values.
func (t *tuner) search(ctx context.Context) ([]float64, error) {
	const tolerance = 1e-6
	p, _, err := t.build(ctx, t.entry, search.First(t.Parameters))
	if err != nil {
		return nil, err
	}
	var try search.Func = func(points [][]float64, exact bool) ([]search.Outcome, error) {
		return t.try(ctx, points, exact)
	}
	if p.Adaptive == nil && p.Network == nil {
		return search.Minimize(t.Parameters, tolerance, try)
	}
	// Neither runs nor the quick solution for a network are smooth enough for gradients.
	step, budgetedNetwork := 0.05, p.Network != nil && p.Adaptive == nil && t.Task.Objective == control.Error
	if p.Adaptive != nil {
		design := t.Design
		design.Sim.Times = []float64{t.Task.Horizon}
		if design, err = design.Sized(ctx, p); err != nil {
			return nil, err
		}
		t.Runs, t.D = max(design.Sim.Runs/20, 20), slices.Max(design.Dims)
	} else if budgetedNetwork {
		step = 0.005 // The error is of first order in what is left of the budget.
	}
	trials, err := search.Scan(t.Parameters, step, try.Scores)
	if err != nil {
		return nil, err
	}
	if budgetedNetwork && len(t.Trials) > 0 {
		return t.bestWithinBudget(ctx)
	}
	return trials[0].X, nil
}

// bestWithinBudget returns the best trial whose exact solution keeps to the budget too.
// The quick solution for a network can miss a query rate by 0.5%.
func (t *tuner) bestWithinBudget(ctx context.Context) ([]float64, error) {
	fits := func(trial Trial) bool { return overspend(t.Task, trial.QueryRate*t.Task.Horizon) == 0 }
	leaders := t.Leaders(len(t.Trials))
	for _, quick := range leaders {
		if !fits(quick) {
			break
		}
		_, err := t.try(ctx, [][]float64{quick.Values}, true)
		if err != nil || fits(t.Trials[t.index(quick.Values)]) {
			return quick.Values, err
		}
	}
	return leaders[0].Values, nil
}

// index returns the position of the trial with these values, or −1.
func (t *tuner) index(x []float64) int {
	return slices.IndexFunc(t.Trials, func(trial Trial) bool { return slices.Equal(trial.Values, x) })
}

// try finds the limit at each point, and keeps it among the trials.
func (t *tuner) try(ctx context.Context, points [][]float64, exact bool) ([]search.Outcome, error) {
	unsolved := make([]error, len(points))
	solve := func(ctx context.Context, i int) (model.Point, error) {
		final, err := t.limit(ctx, points[i], exact)
		if err == nil {
			return final, nil
		}
		err = fmt.Errorf("%s: %w", withLearner(t.describe(t.entry, points[i])), err)
		// A search may stray to where a formula overflows or is no probability, as at 0/0 on an end of its range.
		if errors.Is(err, model.ErrInvalid) || errors.Is(err, model.ErrNoAnswer) || errors.Is(err, model.ErrDiverged) {
			unsolved[i], err = err, nil
		}
		return final, err
	}
	finals, err := parallel.Map(ctx, len(points), t.Design.Sim.Workers, solve)
	outcomes := make([]search.Outcome, len(finals))
	for i, final := range finals {
		trial := Trial{Values: points[i], Value: t.Task.Value(final), QueryRate: final.Queries / t.Task.Horizon}
		outcomes[i] = search.Outcome{Value: trial.Value, Excess: math.Inf(-1)}
		if t.Task.Objective == control.Error {
			outcomes[i].Excess = math.Log(max(trial.QueryRate/t.Task.Budget, 1e-12))
		}
		trial.score = outcomes[i].Score()
		switch earlier := t.index(points[i]); {
		case unsolved[i] != nil:
			outcomes[i].Value = math.NaN()
			t.unsolved = append(t.unsolved, unsolved[i])
		case earlier >= 0:
			t.Trials[earlier] = trial
		default:
			t.Trials = append(t.Trials, trial)
		}
	}
	// The number of trials is not known beforehand, so the fraction only approaches 1.
	t.progress(1 - math.Exp(-float64(len(t.Trials))/float64(search.Size(t.Parameters))))
	return outcomes, err
}

// limit returns the limit at the horizon or, for a policy without an ODE, the mean of a few runs.
func (t *tuner) limit(ctx context.Context, x []float64, exact bool) (model.Point, error) {
	p, _, err := t.build(ctx, t.entry, x)
	if err != nil {
		return model.Point{}, err
	}
	times := []float64{t.Task.Horizon}
	if p.Adaptive != nil {
		// The runs that judge the winner must not be those that chose it.
		o := t.Design.Sim
		o.D, o.Runs, o.Times, o.Seed, o.Workers, o.Progress = t.D, t.Runs, times, ^o.Seed, 1, nil
		runs, err := sim.Ensemble(ctx, p, o)
		if err != nil {
			return model.Point{}, fail.Rename(err, "d", "dims")
		}
		return runs.Mean[0], nil
	}
	var limit theory.Trajectory
	if exact {
		limit, err = theory.Limit(ctx, p, times)
	} else {
		limit.Points, err = theory.Curve(ctx, p, times)
	}
	if err != nil {
		return model.Point{}, err
	}
	return limit.Points[0], nil
}
