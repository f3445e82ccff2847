package sweep

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
	"github.com/margincheck/margincheck/verify"
)

// Merged is a whole sweep as one table.
type Merged struct {
	// Table has the axes of the grid, the command's own columns, and the cell's status.
	Table report.Table
	// Cells holds, for each cell, what its command reported besides rows.
	Cells []report.Value
	// Problems has a line for each cell that warned, or did not pass.
	Problems []string
	Verdict  verify.Verdict
}

// The status of a cell is its verdict, or else one of these.
const statusDone, statusError = "done", "error"

// Merge gathers the cells, or names those that are missing.
func (s *Store) Merge(cells []Cell) (Merged, error) {
	results := make([]result, len(cells))
	var missing, columns []string
	for i, c := range cells {
		outcome, found, err := s.get(c)
		if err == nil && found {
			results[i], err = parseOutcome(outcome)
		}
		if err != nil {
			return Merged{}, err
		}
		if !found {
			missing = append(missing, fmt.Sprintf("cell %d (%s)", i, c))
		}
		for _, row := range results[i].rows {
			for _, field := range row {
				if !slices.Contains(columns, field.Name) {
					columns = append(columns, field.Name)
				}
			}
		}
	}
	if len(missing) > 0 {
		return Merged{}, missingError(missing, len(cells))
	}

	m := Merged{Verdict: verify.Pass}
	for _, p := range cells[0].Params[:cells[0].axes] {
		name := strings.ReplaceAll(p.Name, "-", "_")
		if slices.Contains(columns, name) { // The two can differ: stream reports the policy that it tuned.
			name = "grid_" + name
		}
		m.Table.Columns = append(m.Table.Columns, name)
	}
	m.Table.Columns = slices.Concat(m.Table.Columns, columns, []string{"status"})
	for i, c := range cells {
		m.add(c, results[i], columns)
	}
	return m, nil
}

func missingError(missing []string, total int) error {
	const named = 50
	count := len(missing)
	if count > named {
		missing = append(missing[:named], fmt.Sprintf("and %d more", count-named))
	}
	return fmt.Errorf("%d of %d cells are missing or damaged, and sweep run computes them: %s", count, total, strings.Join(missing, "; "))
}

func (m *Merged) add(c Cell, r result, columns []string) {
	var place []report.Value
	var grid []report.Field
	for _, p := range c.Params[:c.axes] {
		place, grid = append(place, p.Value.shown), append(grid, report.Field{Name: p.Name, Value: p.Value.shown})
	}
	for _, fields := range r.rows {
		row := make([]report.Value, len(columns))
		for _, field := range fields {
			row[slices.Index(columns, field.Name)] = field.Value
		}
		m.Table.Add(slices.Concat(place, row, []report.Value{report.Text(r.status)})...)
	}
	m.Cells = append(m.Cells, report.Object(append([]report.Field{
		{Name: "grid", Value: report.Object(grid...)},
		{Name: "status", Value: report.Text(r.status)},
		{Name: "messages", Value: report.ListOf(r.messages, report.Text)},
	}, r.extra...)...))
	for _, message := range r.messages {
		m.Problems = append(m.Problems, fmt.Sprintf("%s: %s", c, message))
	}
	if r.status != statusDone {
		m.Verdict = m.Verdict.And(verify.Verdict(r.status))
	}
}

// result is an outcome, taken apart.
type result struct {
	status   string
	messages []string
	rows     [][]report.Field
	extra    []report.Field
}

func parseOutcome(o Outcome) (result, error) {
	if o.Output == nil { // One empty row keeps the cell in the table.
		return result{status: statusError, messages: append(o.Warnings, o.Error), rows: [][]report.Field{nil}}, nil
	}
	var output struct {
		Verdict string
		League  string `json:"league_verdict"`
		Rows    []json.RawMessage
	}
	if err := json.Unmarshal(o.Output, &output); err != nil {
		return result{}, err
	}
	r := result{status: cmp.Or(output.League, output.Verdict, statusDone), messages: o.Warnings}
	if r.status != statusDone && r.status != string(verify.Pass) {
		r.messages = append(r.messages, "the verdict is "+r.status)
	}
	for _, row := range output.Rows {
		fields, err := report.ParseObject(row)
		if err != nil {
			return r, err
		}
		r.rows = append(r.rows, fields)
	}
	top, err := report.ParseObject(o.Output)
	r.extra = slices.DeleteFunc(top, func(f report.Field) bool {
		return slices.Contains([]string{"schema", "command", "version", "rows"}, f.Name)
	})
	return r, err
}
