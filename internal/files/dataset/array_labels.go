package dataset

import (
	"strconv"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/files/table"
)

// addLabels reads a vector of labels, or rows of one-hot codes.
func (a *array) addLabels(c *table.Classifier) error {
	width := a.width()
	if width == 1 || a.rows() == 1 {
		vector := array{shape: []int{a.rows() * width}, kind: a.kind, size: a.size, order: a.order, data: a.data}
		return vector.addColumn(c, 0)
	}
	for row := range a.rows() {
		hot := a.hotColumn(row, width)
		if hot < 0 {
			return fail.Invalid("labels of shape %v must be one for each row, or one-hot, and row %d is neither",
				a.shape, row+1)
		}
		if err := c.Add(strconv.Itoa(hot), 0); err != nil {
			return err
		}
	}
	return nil
}

func (a *array) addColumn(c *table.Classifier, col int) error {
	width := a.width()
	for row := range a.rows() {
		if err := c.Add(a.text(a.element(row, col, width)), 0); err != nil {
			return fail.Invalid("label of row %d: %w", row+1, err)
		}
	}
	return nil
}

// hotColumn returns the place of the only 1 among zeros, or −1.
func (a *array) hotColumn(row, width int) int {
	hot := -1
	for col := range width {
		switch label := a.text(a.element(row, col, width)); {
		case label == "1" && hot < 0:
			hot = col
		case label != "0":
			return -1
		}
	}
	return hot
}
