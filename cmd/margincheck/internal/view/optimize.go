package view

import (
	"context"
	"fmt"
	"strings"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/chart"
	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/control"
)

// ScheduleRow is one task with its results. The rows of a table differ only in their
// price or budget, and have the same families.
type ScheduleRow struct {
	Task    control.Task
	Results []control.Result
}

// setting returns the name and the value of what changes from row to row.
func (r ScheduleRow) setting() (string, float64) {
	if r.Task.Objective == control.Cost {
		return "delta", r.Task.Problem.Delta
	}
	return "budget", r.Task.Budget
}

func (r ScheduleRow) String() string {
	name, value := r.setting()
	return fmt.Sprintf("%s = %g", strings.Replace(name, "delta", "Δ", 1), value)
}

// Schedules has a line for each family and setting. People see one line for each setting, if there are several.
func Schedules(ctx context.Context, rows []ScheduleRow) *Result {
	t, r := rows[0].Task, new(Result)
	r.Heading = fmt.Sprintf("The least %s at T = %g: %s", t.Objective, t.Horizon, setting(t.Problem))
	r.Figure = func() (chart.Figure, error) { return scheduleFigure(ctx, r.Heading, rows) }
	r.Rows.Columns = []string{"family", "delta", "budget", "value", "query_rate", "stop"}
	for _, row := range rows {
		var delta, budget report.Value
		if name, value := row.setting(); name == "delta" {
			delta = report.Number(value)
		} else {
			budget = report.Number(value)
		}
		for _, x := range row.Results {
			r.Rows.Add(report.Text(string(x.Family)), delta, budget, report.Number(x.Value), queryRate(x.Final), report.Text(string(x.Stop)))
		}
	}
	if len(rows) == 1 {
		r.Heading += ", " + rows[0].String()
		r.View = []report.Table{byFamily(rows[0])}
	} else {
		r.View, r.Notes = []report.Table{bySetting(rows)}, stops(rows)
	}
	return r
}

func queryRate(final model.Point) report.Value { return report.Digits(final.Queries/final.T, 4) }

func byFamily(row ScheduleRow) report.Table {
	table := report.Table{Columns: []string{"family", string(row.Task.Objective), "query rate", "policy", "stop"}}
	for _, r := range row.Results {
		table.Add(report.Text(string(r.Family)), report.Number(r.Value), queryRate(r.Final), report.Text(describeSchedule(r.Policy)), report.Text(string(r.Stop)))
	}
	return table
}

// describeSchedule names a policy briefly, as --policy takes it where it has such a name.
func describeSchedule(policy model.Policy) string {
	switch p := policy.(type) {
	case nil:
		return ""
	case model.Random:
		return fmt.Sprintf("random:%.4g", p.P)
	case model.Inner:
		return fmt.Sprintf("inner:%.4g", p.K)
	case model.Band:
		return fmt.Sprintf("band:%.4g,%.4g", p.Lo, p.Hi)
	}
	return fmt.Sprint(policy)
}

func bySetting(rows []ScheduleRow) report.Table {
	name, _ := rows[0].setting()
	table := report.Table{Columns: []string{name}}
	for _, r := range rows[0].Results {
		table.Columns = append(table.Columns, string(r.Family))
	}
	for _, row := range rows {
		_, value := row.setting()
		cells := []report.Value{report.Number(value)}
		for _, r := range row.Results {
			cells = append(cells, report.Number(r.Value))
		}
		table.Add(cells...)
	}
	return table
}

// stops says why the searches ended, which the table over settings has no room for.
func stops(rows []ScheduleRow) (notes []string) {
	for _, row := range rows {
		for _, r := range row.Results {
			if r.Stop != control.Converged && r.Stop != control.Solved {
				notes = append(notes, fmt.Sprintf("%s at %v: %s.", r.Family, row, r.Stop))
			}
		}
	}
	if len(notes) == 0 {
		return []string{"Every search converged."}
	}
	return append(notes, "Every other search converged.")
}
