package report

import (
	"cmp"
	"maps"
	"slices"
)

// Table is a list of rows under named columns. [Table.Row] declares each column once, for every format.
type Table struct {
	Title   string
	Columns []string
	Rows    [][]Value
	looks   map[int]look // by column
}

// look says who sees a column. With the zero look, everyone sees it under its name.
type look struct {
	head                 string // for people, in place of the name
	dataOnly, peopleOnly bool
}

// Add appends a row, with one value for each column.
func (t *Table) Add(row ...Value) { t.Rows = append(t.Rows, row) }

// Row fills one row of a table. A column appears when a row first names it, and is missing in rows that do not.
type Row struct {
	table *Table
	index int
}

// Row appends an empty row.
func (t *Table) Row() Row {
	t.Add(make([]Value, len(t.Columns))...)
	return Row{t, len(t.Rows) - 1}
}

// Add sets a cell that every format holds.
func (r Row) Add(name string, v Value) { r.set(name, look{}, v) }

// AddFields calls [Row.Add] with each field.
func (r Row) AddFields(fields Fields) {
	for _, f := range fields {
		r.Add(f.Name, f.Value)
	}
}

// AddAs is [Row.Add] for a column that people see under another heading.
func (r Row) AddAs(name, head string, v Value) { r.set(name, look{head: head}, v) }

// Data sets a cell that only JSON and CSV hold. Its value is anything that [Of] takes.
func (r Row) Data(name string, value any) { r.set(name, look{dataOnly: true}, Of(value)) }

// Show sets a cell that only people see.
func (r Row) Show(head string, v Value) { r.set(head, look{peopleOnly: true}, v) }

func (r Row) set(name string, l look, v Value) {
	t := r.table
	for i, column := range t.Columns {
		if column == name && t.looks[i].peopleOnly == l.peopleOnly {
			t.Rows[r.index][i] = v
			return
		}
	}
	if t.looks == nil {
		t.looks = map[int]look{}
	}
	t.looks[len(t.Columns)] = l
	t.Columns = append(t.Columns, name)
	for i := range t.Rows {
		t.Rows[i] = append(t.Rows[i], Value{})
	}
	t.Rows[r.index][len(t.Columns)-1] = v
}

// ForPeople returns the columns that people see, under their headings.
func (t Table) ForPeople() Table {
	return t.keep(func(name string, l look) (string, bool) { return cmp.Or(l.head, name), !l.dataOnly })
}

// ForData returns the columns that JSON and CSV hold. It may share its rows with t, which can have a million.
func (t Table) ForData() Table {
	if !slices.ContainsFunc(slices.Collect(maps.Values(t.looks)), func(l look) bool { return l.peopleOnly }) {
		return Table{Title: t.Title, Columns: t.Columns, Rows: t.Rows}
	}
	return t.keep(func(name string, l look) (string, bool) { return name, !l.peopleOnly })
}

func (t Table) keep(choose func(name string, l look) (string, bool)) Table {
	kept := Table{Title: t.Title, Rows: make([][]Value, len(t.Rows))}
	for i, column := range t.Columns {
		if name, wanted := choose(column, t.looks[i]); wanted {
			kept.Columns = append(kept.Columns, name)
			for k, row := range t.Rows {
				kept.Rows[k] = append(kept.Rows[k], row[i])
			}
		}
	}
	return kept
}

// Objects returns each row as JSON holds it.
func (t Table) Objects() []Fields {
	t = t.ForData()
	objects := make([]Fields, len(t.Rows))
	for k, row := range t.Rows {
		for i, v := range row {
			objects[k] = append(objects[k], Field{t.Columns[i], v})
		}
	}
	return objects
}

// MarshalJSON writes the rows as an array of objects.
func (t Table) MarshalJSON() ([]byte, error) { return marshal(t.Objects()) }

// isText reports whether a column holds words.
func (t Table) isText(column int) bool {
	return slices.ContainsFunc(t.Rows, func(row []Value) bool { return row[column].text })
}

// cells returns the header and the rows as text.
func (t Table) cells(write func(Value) string) (header []string, rows [][]string) {
	for _, column := range t.Columns {
		header = append(header, write(Text(column)))
	}
	for _, row := range t.Rows {
		cells := make([]string, len(row))
		for i, v := range row {
			cells[i] = write(v)
		}
		rows = append(rows, cells)
	}
	return header, rows
}

// alignment returns left for each column of words, and right for each column of numbers.
func alignment[T any](t Table, left, right T) []T {
	sides := make([]T, len(t.Columns))
	for i := range sides {
		sides[i] = right
		if t.isText(i) {
			sides[i] = left
		}
	}
	return sides
}
