package dataset

import (
	"fmt"
	"math"
	"strconv"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/files"
	"github.com/margincheck/margincheck/internal/files/table"
)

// checkFeatures refuses an array that cannot be a matrix of features.
func (a *array) checkFeatures() error {
	if a.isText() {
		return fail.Invalid("the array holds text, but features must be numbers")
	}
	if len(a.shape) == 1 {
		return fail.Invalid("the array has one axis, as labels do, but features need two; "+
			"one feature has the shape (%d, 1)", a.rows())
	}
	return nil
}

// readRow converts these columns, or all if there are none.
func (a *array) readRow(row int, dst []float64, columns []int, opts Options) error {
	width := a.width()
	for j := range dst {
		col := j
		if columns != nil {
			col = columns[j]
		}
		v := a.number(a.element(row, col, width))
		if math.IsInf(v, 0) {
			return fail.Invalid("row %d, column %d: %v is not finite", row+1, col+1, v)
		}
		if math.IsNaN(v) && opts.refusesMissing() {
			return missingValue(fmt.Sprintf("row %d, column %d", row+1, col+1))
		}
		dst[j] = v
	}
	return nil
}

// openArray opens an npy or idx file, whose labels are in a column or in another file.
func openArray(path string, data []byte, opts Options) (*source, error) {
	a, err := parseArray(data)
	if err != nil {
		return nil, err
	}
	if err := a.checkFeatures(); err != nil {
		if opts.LabelFile == "" && opts.Task != Unlabelled {
			err = fail.Suggest(err, "for a file of labels", "label-file")
		}
		return nil, err
	}
	find := func(param, ref string) (int, error) {
		n, err := strconv.Atoi(ref)
		if err != nil || n < 1 || n > a.width() {
			return 0, fail.Param(param, ref, "an array's columns go by number, from 1 to %d", a.width())
		}
		return n - 1, nil
	}
	s := &source{format: a.format, rows: a.rows()}
	if s.layout, err = opts.layout(nil, a.width(), a.width(), find); err != nil {
		return nil, err
	}
	if s.label != noLabel && opts.Task != Unlabelled {
		var c table.Classifier
		if err := a.addColumn(&c, s.label); err != nil {
			return nil, err
		}
		s.labels = new(c.Labels())
	}
	for col, ignored := range s.ignored {
		if !ignored && col != s.label {
			s.columns = append(s.columns, col)
		}
	}
	s.features = len(s.columns)
	s.read = func(row int, dst []float64) error {
		if err := a.readRow(row, dst, s.columns, opts); err != nil {
			return files.Named(path, err)
		}
		return nil
	}
	return s, nil
}
