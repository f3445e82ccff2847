package dataset

import (
	"fmt"
	"math"

	"github.com/margincheck/margincheck/internal/fail"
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
