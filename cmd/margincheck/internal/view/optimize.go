package view

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/chart"
	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
	"github.com/margincheck/margincheck/internal/policy/schedule"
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

// identify starts a row of data with the family and the setting. The other setting is null.
func (r ScheduleRow) identify(row report.Row, family control.Family) {
	row.Add("family", report.Text(string(family)))
	row.Data("delta", nil)
	row.Data("budget", nil)
	name, value := r.setting()
	row.Data(name, value)
}

// bound returns the result that has a lower bound, or one whose bound is NaN.
func (r ScheduleRow) bound() (_ control.Result, found bool) {
	for _, x := range r.Results {
		if !math.IsNaN(x.Lower) {
			return x, true
		}
	}
	return control.Result{Lower: math.NaN()}, false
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
	for _, task := range rows {
		for _, x := range task.Results {
			row := r.Rows.Row()
			task.identify(row, x.Family)
			row.AddAs("value", string(t.Objective), report.Number(x.Value))
			row.AddAs("query_rate", "query rate", report.Digits(x.Final.Queries/x.Final.T, 4))
			row.Show("policy", policyValue(x.Policy))
			row.Add("stop", report.Text(string(x.Stop)))
			row.Data("lower", x.Lower)
			row.Data("policy", policyValue(x.Policy))
			if x.Refuted() {
				r.Warnings = append(r.Warnings, fmt.Sprintf("at %v, a policy that costs %.6g refutes the grid's "+
					"lower bound of %.6g, so that bound is not used: the rule or the rate changes too quickly for "+
					"the grid", task, x.Value, x.Certificate))
			}
		}
	}
	if len(rows) == 1 {
		r.Heading += ", " + rows[0].String()
	} else {
		r.View, r.Notes = []report.Table{bySetting(rows)}, stops(rows)
	}
	r.Notes = append(r.Notes, boundNotes(rows)...)
	return r
}

// boundNotes says what the lower bounds are, unless an exact method makes them needless.
func boundNotes(rows []ScheduleRow) []string {
	const caveat = "a numerical certificate, not a proof"
	x, found := rows[0].bound()
	switch {
	case len(rows) > 1 && showsLower(rows):
		return []string{"No policy costs less than lower: " + caveat + "."}
	case !found || x.Stop == control.Solved:
		return nil
	case x.Stop == control.BestFound:
		return []string{fmt.Sprintf("No policy costs less than %.6g (%s). That is %.2g%% below the best one found, "+
			"so a better one is not ruled out.", x.Lower, caveat, 100*(1-x.Lower/x.Value))}
	}
	return []string{fmt.Sprintf("No policy costs less than %.6g (%s).", x.Lower, caveat)}
}

func showsLower(rows []ScheduleRow) bool {
	return slices.ContainsFunc(rows, func(row ScheduleRow) bool {
		x, found := row.bound()
		return found && x.Stop != control.Solved
	})
}

// AddSchedules adds to the JSON the margins that each policy selects, block by block.
func AddSchedules(ctx context.Context, r *Result, rows []ScheduleRow) error {
	var schedules report.Table
	for _, task := range rows {
		for _, x := range task.Results {
			if x.Err != nil {
				continue
			}
			spans, sampled, err := schedule.Spans(ctx, task.Task, x.Policy)
			if err != nil {
				return fmt.Errorf("%s at %v: %w", x.Family, task, err)
			}
			blocks := report.Table{Columns: []string{"start", "end", "low", "high", "probability"}}
			for _, s := range spans {
				blocks.Add(report.Number(s.Start), report.Number(s.End),
					report.Number(s.Lo), report.Number(s.Hi), report.Number(s.P))
			}
			row := schedules.Row()
			task.identify(row, x.Family)
			row.Data("sampled", sampled)
			row.Data("blocks", blocks)
		}
	}
	r.Set("schedules", schedules)
	return nil
}

// policyValue names a policy, as --policy takes it where it has such a name. People see four digits.
func policyValue(policy model.Policy) report.Value {
	name := report.Text(fmt.Sprint(policy))
	switch p := policy.(type) {
	case nil:
		return report.Value{}
	case model.Random:
		return name.Shown(fmt.Sprintf("random:%.4g", p.P))
	case model.Inner:
		return name.Shown(fmt.Sprintf("inner:%.4g", p.K))
	case model.Band:
		return name.Shown(fmt.Sprintf("band:%.4g,%.4g", p.Lo, p.Hi))
	}
	return name
}

func bySetting(rows []ScheduleRow) (table report.Table) {
	for _, task := range rows {
		row := table.Row()
		name, value := task.setting()
		row.Add(name, report.Number(value))
		for _, r := range task.Results {
			row.Add(string(r.Family), report.Number(r.Value))
		}
		if x, _ := task.bound(); showsLower(rows) {
			row.Add("lower", report.Number(x.Lower))
		}
	}
	return table
}

// stops says why the searches ended, which the table over settings has no room for.
func stops(rows []ScheduleRow) (notes []string) {
	for _, row := range rows {
		for _, r := range row.Results {
			if r.Stop != control.Converged && r.Stop != control.Solved && r.Stop != control.Certified {
				notes = append(notes, fmt.Sprintf("%s at %v: %s.", r.Family, row, r.Stop))
			}
		}
	}
	if len(notes) == 0 {
		return []string{"Every search converged."}
	}
	return append(notes, "Every other search converged.")
}
