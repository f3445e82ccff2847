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
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/model/catalog"
	"github.com/margincheck/margincheck/theory"
	"github.com/margincheck/margincheck/theory/control"
)

// Trial is one policy of a grid, with its limit at the horizon.
type Trial struct {
	catalog.Choice
	Final model.Point
	err   error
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

// choices checks the task, and returns the policies of the request's grid, or its only one.
func (r Request) choices() ([]catalog.Choice, error) {
	task := r.Task
	task.Budget = cmp.Or(task.Budget, 1)
	if err := task.Validate(); err != nil {
		return nil, err
	}
	choices, err := catalog.Expand(r.Policy)
	if len(choices) > 1 && r.Task.Objective == control.Error && r.Task.Budget == 0 {
		return nil, needsBudget("to tune a grid of parameters")
	}
	return choices, err
}

func needsBudget(reason string) error {
	return fail.Suggest(fail.Param("objective", control.Error, "needs a budget %s", reason), "", "budget")
}

// choose builds the request's policy, or the best one of its grid.
func choose(ctx context.Context, request Request) (Result, error) {
	r := Result{Task: request.Task, Policy: request.Policy}
	choices, err := request.choices()
	if err != nil {
		return r, err
	}
	if len(choices) > 1 {
		if r.Tuning, r.Warnings, err = tune(ctx, r.Task, choices, request.Design.Sim.Workers); err != nil {
			return r, err
		}
		r.Policy = r.Tuning[0].Text
	}
	var warnings []string
	r.Task.Problem, warnings, err = catalog.WithPolicy(ctx, r.Task.Problem, r.Policy, r.Task.Horizon)
	r.Warnings = append(r.Warnings, warnings...)
	return r, err
}

// tune sorts the choices by their objective in the limit. Those over the budget come last.
func tune(ctx context.Context, task control.Task, choices []catalog.Choice, workers int) (_ []Trial, warnings []string, _ error) {
	trials, err := parallel.Map(ctx, len(choices), workers, func(ctx context.Context, i int) (Trial, error) {
		final, err := limitOf(ctx, task, choices[i].Text)
		if errors.Is(err, model.ErrNoAnswer) || errors.Is(err, model.ErrDiverged) {
			return Trial{Choice: choices[i], err: err}, nil
		}
		if err != nil {
			return Trial{}, fmt.Errorf("%s: %w", choices[i].Text, err)
		}
		return Trial{Choice: choices[i], Final: final}, nil
	})
	if err != nil {
		return nil, nil, err
	}
	unsolved := func(t Trial) bool { return t.err != nil }
	if i := slices.IndexFunc(trials, unsolved); i >= 0 {
		first := fmt.Errorf("%s: %w", trials[i].Text, trials[i].err)
		if trials = slices.DeleteFunc(trials, unsolved); len(trials) == 0 {
			return nil, nil, first
		}
		warnings = append(warnings, fmt.Sprintf("left out %d of the grid's %d policies, such as %v", len(choices)-len(trials), len(choices), first))
	}
	slices.SortStableFunc(trials, func(a, b Trial) int {
		return cmp.Or(cmp.Compare(overspend(task, a.Final), overspend(task, b.Final)),
			cmp.Compare(task.Value(a.Final), task.Value(b.Final)))
	})
	if edge := trials[0].AtEdge; len(edge) > 0 {
		warnings = append(warnings, "the best value of "+strings.Join(edge, " and of ")+" is at the edge of its grid; widen the grid")
	}
	return trials, warnings, nil
}

func limitOf(ctx context.Context, task control.Task, policy string) (model.Point, error) {
	p, _, err := catalog.WithPolicy(ctx, task.Problem, policy, task.Horizon)
	if err != nil {
		return model.Point{}, err
	}
	limit, err := theory.Limit(ctx, p, []float64{task.Horizon})
	if err != nil {
		return model.Point{}, err
	}
	return limit.Points[0], nil
}
