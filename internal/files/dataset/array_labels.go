package dataset

import (
	"slices"
	"strconv"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/files/table"
)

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
