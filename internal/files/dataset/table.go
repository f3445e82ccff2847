package dataset

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/files/table"
)

// namedLabels returns the columns whose names say that they are labels.
// Beside x, or a better name, y is a coordinate.
func namedLabels(t *table.Table) []int {
	if cols := t.Named("label", "labels", "class", "target"); cols != nil || t.Named("x") != nil {
		return cols
	}
	return t.Named("y")
}

func (s *source) openTable(text []byte) error {
	t, err := table.Parse(s.path, text, s.opts.Table)
	if err != nil {
		return err
	}
	s.Format, s.Rows, s.table = "table", t.Rows(), t
	for _, note := range t.Notes {
		s.note("%s", note)
	}
	s.read = func(row int, dst []float64) (err error) {
		for j, col := range s.columns {
			switch dst[j], err = t.Number(row, col); {
			case err == nil:
			case errors.Is(err, table.ErrMissing) && !s.opts.refusesMissing():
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
	return s.chooseColumns(t.Columns)
}

// readLabelColumn also drops the rows with no label from the table, if the options say so.
func (s *source) readLabelColumn() (err error) {
	t := s.table
	if s.opts.Missing == dropRow {
		s.noteCount("rows dropped for a missing label", t.DropUnlabelled(s.label))
		s.Rows = t.Rows()
	}
	if s.Rows == 0 {
		err := fail.Invalid("%s: %s holds no labels", t.Path, t.Describe(s.label))
		return fail.Suggest(err, "to take another", "label")
	}
	s.labels, err = t.Labels(s.label, s.opts.matchesCase())
	if errors.Is(err, table.ErrMissing) {
		return fail.Suggest(err, "to leave out rows with no label", "missing drop")
	}
	return err
}

// ignore is the setting that leaves a column out.
func ignore(col int) string { return fmt.Sprint("ignore ", col+1) }

// findLabel finds the label's column by its name, if no option chose it. The table may not need one.
func (s *source) findLabel() error {
	t, opts, named := s.table, s.opts, []int{s.label}
	if s.label == noLabel {
		named = slices.DeleteFunc(namedLabels(t), func(col int) bool { return s.ignored[col] || s.kept[col] })
	}
	switch {
	case len(named) > 1:
		err := fail.Invalid("%s: both %s and %s may be the label", t.Path, t.Describe(named[0]), t.Describe(named[1]))
		return fail.Suggest(err, "to choose", "label")
	case len(named) == 1 && opts.LabelFile != "":
		err := fail.Param("label-file", opts.LabelFile, "%s has its own labels in %s", t.Path, t.Describe(named[0]))
		return fail.Suggest(err, "to replace them", ignore(named[0]))
	case len(named) == 1:
		s.label = named[0]
		if opts.Task == Unlabelled || opts.Label == "" && table.FoldName(t.Name(s.label)) != "label" {
			s.note("%s is taken as the label, and is not a feature", t.Describe(s.label))
		}
	case opts.Task != Unlabelled && opts.LabelFile == "":
		err := fail.Invalid("%s: no column is named as the label%s", t.Path, suggestLabels(t))
		return fail.Suggest(err, fmt.Sprintf("to choose it by name or by number from 1 to %d", t.Width), "label")
	}
	return nil
}

// suggestLabels lists the first few columns that have exactly two values.
func suggestLabels(t *table.Table) string {
	var found []string
	for col := 0; col < t.Width && len(found) < 4; col++ {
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
