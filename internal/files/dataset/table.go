package dataset

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/files/table"
)

var labelNames = []string{"label", "labels", "class", "target"}

// namedLabels returns the columns whose names say that they are labels.
// Beside x, or a better name, y is a coordinate.
func namedLabels(t *table.Table) []int {
	if cols := t.Named(labelNames...); cols != nil || t.Named("x") != nil {
		return cols
	}
	return t.Named("y")
}

func openTable(path string, text []byte, opts Options) (*source, error) {
	t, err := table.Parse(path, text, opts.Table)
	if err != nil {
		return nil, err
	}
	s := &source{format: "table"}
	for _, note := range t.Notes {
		s.note("%s", note)
	}
	ignored, err := ignoredColumns(opts.Ignore, t.Columns(), t.Find)
	if err != nil {
		return nil, err
	}
	label, err := s.labelColumn(t, ignored, opts)
	if err != nil {
		return nil, err
	}
	if label >= 0 && opts.Task != Unlabelled {
		if err := s.readLabels(t, label, opts); err != nil {
			return nil, err
		}
	}
	cols := s.featureColumns(t, label, ignored)
	s.rows, s.features = t.Rows(), len(cols)
	s.read = func(row int, dst []float64) (err error) {
		for j, col := range cols {
			switch dst[j], err = t.Number(row, col); {
			case err == nil:
			case errors.Is(err, table.ErrMissing) && !opts.refusesMissing():
				dst[j] = math.NaN()
			case errors.Is(err, table.ErrMissing):
				return fail.Suggest(err, "", "missing drop", "missing mean", ignore(col))
			case errors.Is(err, table.ErrNotNumber):
				return fail.Suggest(err, "if the column is not a feature", ignore(col))
			default:
				return err
			}
		}
		return nil
	}
	return s, nil
}

// readLabels also drops the rows with no label from t, if the options say so.
func (s *source) readLabels(t *table.Table, col int, opts Options) error {
	if opts.Missing == dropRow {
		if n := t.DropUnlabelled(col); n > 0 {
			s.note("rows dropped for a missing label: %d", n)
		}
		if t.Rows() == 0 {
			return fail.Suggest(fail.Invalid("%s: %s holds no labels", t.Path, t.Describe(col)), "to take another", "label")
		}
	}
	labels, err := t.Labels(col)
	if errors.Is(err, table.ErrMissing) {
		return fail.Suggest(err, "to leave out rows with no label", "missing drop")
	}
	s.labels = &labels
	return err
}

// ignore is the setting that leaves a column out.
func ignore(col int) string { return fmt.Sprint("ignore ", col+1) }

// ignoredColumns resolves names, numbers and ranges such as 3-7.
func ignoredColumns(refs []string, width int, find func(param, ref string) (int, error)) ([]bool, error) {
	ignored := make([]bool, width)
	for _, ref := range refs {
		col, err := find("ignore", ref)
		if err == nil {
			ignored[col] = true
			continue
		}
		from, to, _ := strings.Cut(strings.TrimSpace(ref), "-")
		first, err1 := strconv.Atoi(from)
		last, err2 := strconv.Atoi(to)
		if err1 != nil || err2 != nil {
			return nil, err
		}
		if first < 1 || first > last || last > width {
			return nil, fail.Param("ignore", ref, "a range must rise, within columns 1 to %d", width)
		}
		for col := first - 1; col < last; col++ {
			ignored[col] = true
		}
	}
	return ignored, nil
}

// labelColumn returns −1 if the table need not have one, and has none.
func (s *source) labelColumn(t *table.Table, ignored []bool, opts Options) (int, error) {
	if opts.Label != "" {
		col, err := t.Find("label", opts.Label)
		if err == nil && ignored[col] {
			err = fail.Param("label", opts.Label, "this column is also among those ignored")
		}
		return col, err
	}
	named := slices.DeleteFunc(namedLabels(t), func(col int) bool { return ignored[col] })
	elsewhere := opts.Task == Unlabelled || opts.LabelFile != ""
	switch {
	case len(named) > 1:
		return 0, fail.Suggest(fail.Invalid("%s: both %s and %s may be the label", t.Path, t.Describe(named[0]), t.Describe(named[1])), "to choose", "label")
	case len(named) == 1 && opts.LabelFile != "":
		return 0, fail.Suggest(fail.Param("label-file", opts.LabelFile, "%s has its own labels in %s", t.Path, t.Describe(named[0])), "to replace them", ignore(named[0]))
	case len(named) == 1:
		if elsewhere || table.FoldName(t.Names[named[0]]) != "label" {
			s.note("%s is taken as the label, and is not a feature", t.Describe(named[0]))
		}
		return named[0], nil
	case elsewhere:
		return -1, nil
	}
	return 0, fail.Suggest(fail.Invalid("%s: no column is named as the label%s", t.Path, suggestLabels(t)),
		fmt.Sprintf("to choose it by name or by number from 1 to %d", t.Columns()), "label")
}

// suggestLabels lists the first few columns that have exactly two values.
func suggestLabels(t *table.Table) string {
	var found []string
	for col := 0; col < t.Columns() && len(found) < 4; col++ {
		seen := map[string]bool{}
		for row := 0; row < t.Rows() && len(seen) <= 2; row++ {
			seen[strings.ToLower(t.Text(row, col))] = true
		}
		if len(seen) == 2 {
			found = append(found, t.Describe(col))
		}
	}
	if found == nil {
		return ""
	}
	return ", though there are two values in " + strings.Join(found, ", ")
}

func (s *source) featureColumns(t *table.Table, label int, ignored []bool) []int {
	var cols []int
	for col, kind := range t.Kinds() {
		switch {
		case col == label || ignored[col]:
			continue
		case kind == table.Empty:
			s.note("%s is empty, and is left out", t.Describe(col))
			continue
		case kind == table.Index:
			s.note("%s is an index of the rows, and is left out", t.Describe(col))
			continue
		case looksLikeIdentifier(t, col, cols == nil):
			s.notes = append(s.notes, fail.Suggest(fmt.Errorf("%s looks like an identifier but is used as a feature", t.Describe(col)), "to leave it out", ignore(col)))
		}
		if cols = append(cols, col); t.Names != nil {
			s.names = append(s.names, t.Names[col])
		}
	}
	return cols
}

// looksLikeIdentifier spots a column that would leak the label of sorted rows, but may be a true feature.
func looksLikeIdentifier(t *table.Table, col int, first bool) bool {
	switch table.FoldName(t.Name(col)) {
	case "id", "index":
		return true
	}
	// R's read.csv calls an index X.
	return first && (t.Rows() >= 50 || t.Name(col) == "X") && t.IsSerial(col) || t.Rows() >= 10 && countsRows(t, col)
}

// countsRows reports whether a column rises by 1 from each row to the next.
func countsRows(t *table.Table, col int) bool {
	start, _ := t.Number(0, col)
	for row := range t.Rows() {
		if v, err := t.Number(row, col); err != nil || v != start+float64(row) {
			return false
		}
	}
	return true
}
