package dataset

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/files/table"
)

// checkFeatures refuses an array that cannot be a matrix of features.
func (a *array) checkFeatures() error {
	if a.kind == 'S' || a.kind == 'U' {
		return fail.Invalid("the array holds text, but features must be numbers")
	}
	if len(a.shape) == 1 {
		return fail.Invalid("the array has one axis, as labels do, but features need two; "+
			"one feature has the shape (%d, 1)", a.rows)
	}
	return nil
}

// openArray opens an npy or idx file, whose labels are in a column or in another file.
func (s *source) openArray(data []byte) error {
	a, err := parseArray(data)
	if err != nil {
		return err
	}
	if err := a.checkFeatures(); err != nil {
		if s.opts.LabelFile == "" && s.opts.Task != Unlabelled {
			err = fail.Suggest(err, "for a file of labels", "label-file")
		}
		return err
	}
	s.Format, a.name = a.format, s.path
	err = s.joinArrays([]*array{a})
	if err != nil || s.label == noLabel || s.opts.Task == Unlabelled || s.opts.LabelFile != "" {
		return err
	}
	return a.addColumn(&s.classes, s.label)
}

// joinArrays takes the rows of each array in turn. The arrays have one width.
func (s *source) joinArrays(arrays []*array) error {
	for _, a := range arrays {
		s.Rows += a.rows
	}
	s.read = func(row int, dst []float64) error {
		i := 0
		for ; row >= arrays[i].rows; i++ {
			row -= arrays[i].rows
		}
		a := arrays[i]
		for j, col := range s.columns {
			dst[j] = a.number(a.element(row, col))
			if math.IsInf(dst[j], 0) {
				return fail.Invalid("%s: row %d, column %d: %v is not finite", a.name, row+1, col+1, dst[j])
			}
			if math.IsNaN(dst[j]) && s.opts.refusesMissing() {
				return missingValue(fmt.Sprintf("%s: row %d, column %d", a.name, row+1, col+1))
			}
		}
		return nil
	}
	return s.chooseColumns(numberedColumns(arrays[0].width))
}

// addLabels reads an npy or idx file that holds a vector of labels, or rows of one-hot codes.
func addLabels(c *table.Classifier, data []byte) error {
	a, err := parseArray(data)
	if err != nil {
		return err
	}
	if a.width == 1 || a.rows == 1 {
		column := array{rows: a.rows * a.width, width: 1, kind: a.kind, size: a.size, order: a.order, data: a.data}
		return column.addColumn(c, 0)
	}
	code := make([]string, a.width)
	for row := range a.rows {
		for col := range code {
			code[col] = a.label(row, col)
		}
		hot := slices.Index(code, "1")
		if hot < 0 || count(code, "0") != a.width-1 {
			return fail.Invalid("labels of shape %v must be one for each row, or one-hot, and row %d is neither",
				a.shape, row+1)
		}
		_ = c.Add(strconv.Itoa(hot), 0) // A whole number is always a label.
	}
	return nil
}

func (a *array) addColumn(c *table.Classifier, col int) error {
	for row := range a.rows {
		if err := c.Add(a.label(row, col), 0); err != nil {
			return fail.Invalid("label of row %d: %w", row+1, err)
		}
	}
	return nil
}
