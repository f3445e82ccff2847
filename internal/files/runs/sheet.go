package runs

import (
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/files/table"
)

// runColumns are the names of the columns that tell one run from another.
var runColumns = []string{"run", "seed", "trial", "rep", "repeat", "replicate"}

// sheet is a table of quantities over time. Either each quantity has a column
// or, as pandas' melt leaves it, one column names it and another holds its value.
type sheet struct {
	*table.Table
	d, t       int
	runs       []int
	quantities []int
	variable   int // the column of names, or −1
	ignored    []string
}

// open reads a table that must have these columns.
func open(path string, o Options, required ...string) (*sheet, error) {
	t, err := table.Read(path, o.Table)
	if err != nil {
		return nil, err
	}
	for i, note := range t.Notes {
		t.Notes[i] = path + ": " + note
	}
	find := func(name string) int { // Case tells t from T, but either will do alone.
		if cols := t.Named(name); len(cols) == 1 {
			return cols[0]
		}
		return slices.Index(t.Names, name)
	}
	for _, name := range required {
		if find(name) < 0 {
			return nil, fail.Invalid("%s has no column named %s; its first line must name the columns: %s, "+
				"and the quantities", path, name, strings.Join(required, ", "))
		}
	}
	s := &sheet{Table: t, ignored: o.Ignore, d: find("d"), t: find("t"), runs: t.Named(runColumns...), variable: -1}
	if value, variable := find("value"), max(find("variable"), find("quantity")); value >= 0 && variable >= 0 {
		s.variable, s.quantities = variable, []int{value}
		return s, nil
	}
	for _, col := range t.ColumnsOf(table.Data) {
		name := t.Name(col)
		switch {
		case col == s.d || col == s.t || slices.Contains(s.runs, col) || slices.Contains(o.Ignore, name):
		case name == "m" && t.AllMissing(col): // as simulate leaves it where there is no teacher
		case slices.Index(t.Names, name) != col:
			return nil, fail.Invalid("%s has two columns named %s", path, table.Quote(name))
		default:
			s.quantities = append(s.quantities, col)
		}
	}
	if s.quantities == nil {
		return nil, fail.Invalid("%s has no column of a quantity, besides %s", path, strings.Join(required, " and "))
	}
	return s, nil
}

// A cell is the place of one value.
type cell struct {
	key
	row, col int
}

// each visits the cell of every value.
func (s *sheet) each(visit func(cell) error) error {
	for row := range s.Rows() {
		t, err := s.number(row, s.t)
		if err != nil {
			return err
		}
		if t < 0 {
			return s.Errorf(row, s.t, "a time cannot be negative")
		}
		t = rounded(t)
		for _, col := range s.quantities {
			name := s.Names[col]
			if s.variable >= 0 {
				name = s.Text(row, s.variable)
			}
			if slices.Contains(s.ignored, name) {
				continue
			}
			if err := visit(cell{key{name, t}, row, col}); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *sheet) number(row, col int) (float64, error) {
	x, err := s.Number(row, col)
	switch {
	case errors.Is(err, table.ErrNotNumber) && s.variable < 0 && slices.Contains(s.quantities, col):
		return 0, fail.Suggest(err, "if that column is no quantity", "ignore "+s.Name(col))
	case errors.Is(err, table.ErrMissing):
		return 0, s.Errorf(row, col, "the value is NaN, infinite or missing, so no mean can be taken")
	}
	return x, err
}

func (s *sheet) dimension(row int) (int, error) {
	d, err := s.number(row, s.d)
	if err == nil && !(1 <= d && d <= 1e15 && d == math.Round(d)) {
		err = s.Errorf(row, s.d, "a dimension must be a whole number from 1 to 1e15")
	}
	return int(d), err
}

// run returns the name of a row's run, such as "seed 3", or "" if no column gives one.
func (s *sheet) run(row int) string {
	parts := make([]string, len(s.runs))
	for i, col := range s.runs {
		parts[i] = s.Names[col] + " " + s.Text(row, col)
	}
	return strings.Join(parts, ", ")
}
