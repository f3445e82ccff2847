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
	Cells []report.Fields
	// Problems has a line for each cell that warned, or did not pass.
	Problems []string
	Verdict  verify.Verdict
}

// The status of a cell is its verdict, or else one of these.
const statusDone, statusError, statusNoLaw = "done", "error", "no law"

// Merge gathers the cells, or names those that are missing.
func (s *Store) Merge(cells []Cell) (Merged, error) {
	m := Merged{Verdict: verify.Pass}
	var missing, lawless []string
	var places, own, statuses report.Table
	for i, c := range cells {
		outcome, found, err := s.get(c)
		if err != nil {
			return Merged{}, err
		}
		if !found {
			missing = append(missing, fmt.Sprintf("cell %d (%s)", i, c))
			continue
		}
		r, err := parseOutcome(outcome)
		if err != nil {
			return Merged{}, err
		}
		m.add(c, r)
		if outcome.NoLaw {
			lawless = append(lawless, fmt.Sprintf("%s: %s", c, outcome.Error))
		}
		for _, fields := range r.rows {
			places.Row().AddFields(c.place())
			own.Row().AddFields(fields)
			statuses.Row().Add("status", report.Text(r.status))
		}
	}
	if len(missing) > 0 {
		return Merged{}, missingError(missing, len(cells))
	}
	if lawless != nil {
		m.Problems = append(m.Problems,
			fmt.Sprintf("%d of %d cells have no law; the first is %s", len(lawless), len(cells), lawless[0]))
		if len(lawless) == len(cells) {
			m.Verdict = verify.Unresolved
		}
	}
	for i, key := range places.Columns {
		places.Columns[i] = strings.ReplaceAll(key, "-", "_")
		if slices.Contains(own.Columns, places.Columns[i]) { // The two can differ: stream reports what it tuned.
			places.Columns[i] = "grid_" + places.Columns[i]
		}
	}
	m.Table.Columns = slices.Concat(places.Columns, own.Columns, statuses.Columns)
	for i := range own.Rows {
		m.Table.Add(slices.Concat(places.Rows[i], own.Rows[i], statuses.Rows[i])...)
	}
	return m, nil
}

func missingError(missing []string, total int) error {
	const named = 50
	count := len(missing)
	if count > named {
		missing = append(missing[:named], fmt.Sprintf("and %d more", count-named))
	}
	return fmt.Errorf("%d of %d cells are missing or damaged, and sweep run computes them: %s",
		count, total, strings.Join(missing, "; "))
}

// add records all of a cell but its rows.
func (m *Merged) add(c Cell, r result) {
	m.Cells = append(m.Cells, append(report.Fields{
		{Name: "grid", Value: report.JSON(c.place())},
		{Name: "status", Value: report.Text(r.status)},
		{Name: "messages", Value: report.ListOf(r.messages, report.Text)},
	}, r.extra...))
	if r.status == statusNoLaw { // Merge counts these in one line.
		return
	}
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
	rows     []report.Fields
	extra    report.Fields
}

func parseOutcome(o Outcome) (result, error) {
	if o.Output == nil { // One empty row keeps the cell in the table.
		r := result{status: statusError, messages: append(o.Warnings, o.Error), rows: []report.Fields{nil}}
		if o.NoLaw {
			r.status = statusNoLaw
		}
		return r, nil
	}
	var output struct {
		Verdict string
		League  string `json:"league_verdict"` // In schema 1, the verdict is only the last policy's.
		Rows    []report.Fields
	}
	var top report.Fields
	err := cmp.Or(json.Unmarshal(o.Output, &output), json.Unmarshal(o.Output, &top))
	r := result{status: cmp.Or(output.League, output.Verdict, statusDone), messages: o.Warnings, rows: output.Rows}
	if r.status != statusDone && r.status != string(verify.Pass) {
		r.messages = append(r.messages, "the verdict is "+r.status)
	}
	r.extra = slices.DeleteFunc(top, func(f report.Field) bool {
		return slices.Contains([]string{"command", "version", "rows"}, f.Name)
	})
	return r, err
}
