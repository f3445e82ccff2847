package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/view"
	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/parallel"
	"github.com/margincheck/margincheck/internal/policy/schedule"
	"github.com/margincheck/margincheck/theory/control"
)

// maxOptimizeWork limits the number of settings times the number of blocks: a few CPU-minutes.
const maxOptimizeWork = 100 * control.DefaultBlocks

type optimizeFlags struct {
	*problemFlags
	task            control.Task // without its problem and its budget
	deltas, budgets []float64
	families        []control.Family
	workers         int
	save            string
	force           bool
	rows            []view.ScheduleRow
}

func optimizeCommand() *command {
	c := newCommand(&cobra.Command{
		Use:   "optimize",
		Short: "Find the best query schedules, and the global optimum",
		Long: `Find the best query schedules, and the global optimum.

The objective is either the cost at the horizon (the mistakes plus Δ times the
labels bought), or the error there when only a share of the labels may be bought.
The command finds the best policy of each family, in the limit d → ∞.

The family "optimum" holds every policy. For the cost it is found for any rule on
isotropic inputs, with a lower bound. For the error it is found for adatron without
noise, decay or a rate schedule.`,
		Example: `  margincheck optimize --delta 0.1,0.2,0.3,0.4 --plot schedules.svg
  margincheck optimize --rule logistic --label-noise flip:0.1 --delta 0.25 --family optimum
  margincheck optimize --budget 0.3 --rule perceptron --save best.csv
  margincheck simulate --rule perceptron --policy schedule:best.csv`,
	})
	f := &optimizeFlags{
		problemFlags: addLearnerFlags(c), deltas: []float64{0.1}, budgets: []float64{0.3},
		task: control.Task{Objective: control.Cost, Horizon: 10, Blocks: control.DefaultBlocks},
	}
	f.addInputFlags(c)
	families := f.task.Families()
	addFlag(c, "objective", oneOf(control.Cost, control.Error), &f.task.Objective,
		"cost, or error (which --budget implies)")
	addFlag(c, "delta", listOf(number), &f.deltas, "prices Δ1,Δ2,… of a label, for the cost")
	addFlag(c, "budget", listOf(number), &f.budgets, "shares of the labels that may be bought, for the error")
	addFlag(c, "family", listOf(oneOf(families...)), &f.families, "any of "+joined(families)+" (default all)")
	addFlag(c, "blocks", oneTo(control.MaxBlocks), &f.task.Blocks,
		"number of blocks of time in a schedule (8 on a mixture)")
	addFlag(c, "save", outputFile, &f.save, "write the best schedule to this CSV file, for --policy schedule:FILE")
	addHorizonFlag(c, &f.task.Horizon)
	addWorkersFlag(c, &f.workers)
	addForceFlag(c, &f.force)
	c.addOutputFlags("the objective and the selected margins")

	c.prepare = func(context.Context, []string) error { return f.prepare(c) }
	c.run = func(ctx context.Context) (*view.Result, error) { return f.run(ctx, c) }
	return c
}

// prepare makes a task for each price or budget.
func (f *optimizeFlags) prepare(c *command) error {
	f.task.Objective = objective(c, f.task.Objective)
	if f.mixture != "" && !c.given("blocks") {
		f.task.Blocks = control.DefaultMixtureBlocks
	}
	task := f.task
	flag, other, values, varied := "delta", "budget", f.deltas, &task.Problem.Delta
	if task.Objective == control.Error {
		flag, other, values, varied = "budget", "delta", f.budgets, &task.Budget
	}
	c.omit("force")
	reason := fmt.Sprintf("plays no part in the objective %s, which takes --%s", task.Objective, flag)
	if err := c.refuse(reason, other); err != nil {
		return err
	}
	switch most := maxOptimizeWork / max(task.Blocks, control.DefaultBlocks); {
	case f.save != "" && len(values) > 1:
		return fail.Invalid("--save writes one schedule, so give one --%s, not %d", flag, len(values))
	case len(values) > most && !f.force:
		return fail.Invalid("--%s has %d values, and the limit at --blocks %d is %d; --force goes past it", flag,
			len(values), task.Blocks, most)
	}
	if err := f.resolveLearner(task.Horizon); err != nil {
		return err
	}
	task.Problem = f.Problem
	for _, value := range values {
		*varied = value
		if err := task.Validate(); err != nil {
			return err
		}
		f.rows = append(f.rows, view.ScheduleRow{Task: task})
	}
	return nil
}

// run returns the table even if a family fails or a file cannot be made.
func (f *optimizeFlags) run(ctx context.Context, c *command) (*view.Result, error) {
	rows := f.rows
	var failure error
	err := parallel.Ordered(ctx, len(rows), f.workers,
		func(ctx context.Context, i int) ([]control.Result, error) {
			return control.Optimize(ctx, rows[i].Task, view.Distinct(f.families)...)
		},
		func(i int, results []control.Result) error {
			rows[i].Results = results
			for _, r := range results {
				if r.Err != nil && failure == nil {
					failure = fmt.Errorf("at %v, %w", rows[i], r.Err)
				}
			}
			c.progress(float64(i+1) / float64(len(rows)))
			return nil
		})
	if err != nil {
		return nil, err
	}
	r := view.Schedules(ctx, rows)
	if c.drawn() {
		failure = cmp.Or(failure, view.AddSchedules(ctx, r, rows))
	}
	if best := schedule.Best(rows[0].Results); f.save != "" && best.Err == nil {
		err = saveSchedule(ctx, r, f.save, rows[0].Task, best)
	}
	return r, cmp.Or(failure, err)
}

// saveSchedule writes a policy as a schedule, and notes that in the result.
func saveSchedule(ctx context.Context, r *view.Result, path string, task control.Task, best control.Result) error {
	frozen, final, err := schedule.Freeze(ctx, task, best)
	if err != nil {
		return fmt.Errorf("cannot save %s: %w", best.Family, err)
	}
	if err := schedule.Write(path, frozen); err != nil {
		return err
	}
	r.Notes = append(r.Notes, fmt.Sprintf("Saved %s in %s, as a %v. Replayed on this problem, its %s is %.6g.",
		best.Family, path, frozen, task.Objective, task.Value(final)))
	return nil
}
