package file

import (
	"bytes"
	"encoding/csv"
	"fmt"

	"github.com/margincheck/margincheck/internal/boundary"
	"github.com/margincheck/margincheck/internal/files"
	"github.com/margincheck/margincheck/internal/files/table"
)

// WritePredictions writes the table as CSV, with one more column for each rule:
// selected_dp and so on, which hold 1 or 0.
func (s Scores) WritePredictions(path string, m boundary.Model) error {
	t := s.table
	var out bytes.Buffer
	w := csv.NewWriter(&out) // Writing to memory cannot fail.
	record := make([]string, t.Width+len(m.Rules))
	cells, decisions := record[:t.Width], record[t.Width:]
	for col := range cells {
		cells[col] = fmt.Sprint("column_", col+1)
		if t.Names != nil {
			cells[col] = files.Inert(t.Names[col])
		}
	}
	for i, rule := range m.Rules {
		decisions[i] = "selected_" + string(rule.Method)
	}
	_ = w.Write(record)
	for row := range s.Rows {
		for col := range cells {
			cells[col] = t.Text(row, col)
			if inert := files.Inert(cells[col]); inert != cells[col] && !isValue(t, row, col) {
				cells[col] = inert
			}
		}
		for i, rule := range m.Rules {
			decisions[i] = "0"
			if m.Selects(rule, s.Rows[row]) {
				decisions[i] = "1"
			}
		}
		_ = w.Write(record)
	}
	w.Flush()
	return files.Write(path, out.Bytes())
}

func isValue(t *table.Table, row, col int) bool {
	_, err := t.Number(row, col)
	return err == nil || t.Missing(row, col)
}
