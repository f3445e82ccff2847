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
	var missing, noLaw []string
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
		rows, status, err := m.add(c, outcome)
		if err != nil {
			return Merged{}, err
		}
		if outcome.NoLaw {
			noLaw = append(noLaw, fmt.Sprintf("%s: %s", c, outcome.Error))
		}
		for _, fields := range rows {
			places.Row().AddFields(c.place())
			own.Row().AddFields(fields)
			statuses.Row().Add("status", report.Text(status))
		}
	}
	if len(missing) > 0 {
		return Merged{}, missingError(missing, len(cells))
	}
	if noLaw != nil {
		m.Problems = append(m.Problems,
			fmt.Sprintf("%d of %d cells have no law; the first is %s", len(noLaw), len(cells), noLaw[0]))
		if len(noLaw) == len(cells) {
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

// add records all of a cell but its rows, which it returns with the cell's status.
func (m *Merged) add(c Cell, o Outcome) (rows []report.Fields, status string, err error) {
	var output struct {
		Verdict string
		League  string `json:"league_verdict"` // In schema 1, the verdict is only the last policy's.
		Rows    []report.Fields
	}
	var extra report.Fields
	messages := o.Warnings
	if o.Output == nil { // One empty row keeps the cell in the table.
		rows, status, messages = []report.Fields{nil}, statusError, append(messages, o.Error)
		if o.NoLaw {
			status = statusNoLaw
		}
	} else {
		err = cmp.Or(json.Unmarshal(o.Output, &output), json.Unmarshal(o.Output, &extra))
		rows, status = output.Rows, cmp.Or(output.League, output.Verdict, statusDone)
		if status != statusDone && status != string(verify.Pass) {
			messages = append(messages, "the verdict is "+status)
		}
	}
	var fields report.Fields
	fields.Set("grid", c.place())
	fields.Set("status", status)
	fields.Set("messages", append([]string{}, messages...))
	extra = slices.DeleteFunc(extra, func(f report.Field) bool {
		return f.Name == "command" || f.Name == "version" || f.Name == "rows"
	})
	m.Cells = append(m.Cells, append(fields, extra...))
	if status == statusNoLaw { // Merge counts these in one line.
		return rows, status, err
	}
	for _, message := range messages {
		m.Problems = append(m.Problems, fmt.Sprintf("%s: %s", c, message))
	}
	if status != statusDone {
		m.Verdict = m.Verdict.And(verify.Verdict(status))
	}
	return rows, status, err
}
