package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/chart"
	"github.com/margincheck/margincheck/cmd/margincheck/internal/view"
	"github.com/margincheck/margincheck/internal/parallel"
	"github.com/margincheck/margincheck/theory/control"
)

func optimizeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "optimize",
		Short: "Find the best query schedules, and Adatron's global optimum",
		Long: `Find the best query schedules, and Adatron's global optimum.

The objective is the cost M + ΔQ at the horizon, or the error there under a
budget on the query rate. Each family of policies is tuned to it as d → ∞.
The family "optimum" is the best of all margin policies, and needs adatron.`,
		Example: `  margincheck optimize --delta 0.1,0.2,0.3,0.4 --plot schedules.svg
  margincheck optimize --budget 0.3 --rule perceptron --save best.csv
  margincheck simulate --rule perceptron --policy schedule:best.csv`,
		Args: cobra.NoArgs,
	}
	f := addOptimizeFlags(cmd)
	output := addOutputFlags(cmd, "the objective and the selected margins")

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		tasks, err := f.tasks(cmd)
		if err != nil {
			return err
		}
		rows, err := optimizeAll(cmd, tasks, f.chosenFamilies(), f.workers)
		if err != nil {
			return err
		}
		r := view.ScheduleReport(rows)
		r.Params = params(cmd, f.unused(), "save", "force")
		// A file that cannot be made must not cost the user the table.
		var saveErr, plotErr error
		if f.save != "" {
			var note string
			if note, saveErr = saveBestSchedule(cmd.Context(), f.save, rows[0]); saveErr == nil {
				r.Notes = append(r.Notes, note)
			}
		}
		var figure chart.Figure
		if output.plot != "" {
			if figure, plotErr = view.ScheduleFigure(cmd.Context(), r.Heading, rows); plotErr != nil {
				output.plot = ""
			}
		}
		err = output.emit(cmd, r, func() chart.Figure { return figure })
		return cmp.Or(err, firstFailedFamily(rows), saveErr, plotErr)
	}
	return cmd
}

func optimizeAll(cmd *cobra.Command, tasks []control.Task, families []control.Family, workers int) (rows []view.ScheduleRow, _ error) {
	show, clear := progress(cmd)
	defer clear()
	err := parallel.Ordered(cmd.Context(), len(tasks), workers,
		func(ctx context.Context, i int) ([]control.Result, error) {
			return control.Optimize(ctx, tasks[i], families...)
		},
		func(i int, results []control.Result) error {
			rows = append(rows, view.ScheduleRow{Task: tasks[i], Results: results})
			show(float64(i+1) / float64(len(tasks)))
			return nil
		})
	return rows, err
}

func firstFailedFamily(rows []view.ScheduleRow) error {
	for _, row := range rows {
		for _, r := range row.Results {
			if r.Err != nil {
				return fmt.Errorf("at %v, %w", row, r.Err)
			}
		}
	}
	return nil
}
