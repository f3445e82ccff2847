package file

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/margincheck/margincheck/internal/boundary"
	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/files/table"
)

// Reader reads tables of scores. What it learns of the Columns, it fills in.
type Reader struct {
	Layout table.Options
	Columns
	Warnings []error // a command must show these
}

// ToFit reads the rows to fit and, if test names a file, those to try the fit on.
func (r *Reader) ToFit(path, test string) (rows, testRows []boundary.Row, _ error) {
	t, err := table.Read(path, r.Layout)
	if err != nil {
		return nil, nil, err
	}
	first, err := r.read(t, true)
	if err != nil {
		return nil, nil, err
	}
	if boundary.Total(first.Rows).TP == 0 {
		err := fail.NoAnswer("%s: no row has the positive label %s", path, table.Quote(r.Positive))
		return nil, nil, fail.Suggest(err, "to choose that label", "positive")
	}
	r.Negative = first.negative
	// Other tables may have the same columns in another order, so a column chosen by number is kept by its name.
	chosen := r.Columns
	for i, ref := range r.refs() {
		name := t.Name(first.columns[i])
		if _, err := strconv.Atoi(name); *ref != "" && name != "" && err != nil && len(t.Named(name)) == 1 {
			*ref = name
		}
	}
	if test == "" {
		return first.Rows, nil, nil
	}
	testRows, err = r.readTest(test, chosen)
	return first.Rows, testRows, err
}

// readTest takes a column as it was chosen only if the table lacks the name that it had in the first table.
func (r *Reader) readTest(path string, chosen Columns) ([]boundary.Row, error) {
	t, err := table.Read(path, r.Layout)
	if err != nil {
		return nil, err
	}
	reader := Reader{Columns: r.Columns}
	for i, ref := range reader.refs() {
		if t.Named(*ref) == nil {
			*ref = *chosen.refs()[i]
		}
	}
	second, err := reader.read(t, true)
	r.Warnings = append(r.Warnings, reader.Warnings...)
	if err != nil {
		return nil, err
	}
	if r.recodedBy(second.negative) {
		return nil, fail.Invalid("the two files have different labels: only %s has %s",
			path, table.Quote(second.negative))
	}
	return second.Rows, nil
}

// recodedBy reports whether a new table's negative label suggests another coding, as 2 does after a fit on 0 and 1.
func (c Columns) recodedBy(negative string) bool {
	switch {
	case negative == "", c.Negative != "" && table.FindClass([]string{c.Negative}, negative) == 0:
		return false
	case c.Negative != "":
		return !arePlainPair(c.Positive, negative) || !arePlainPair(c.Positive, c.Negative)
	}
	// With no negative label saved, the coding is suspect only if that label has a usual opposite.
	return opposites[strings.ToLower(c.Positive)] != nil && !arePlainPair(c.Positive, negative)
}

// ToApply reads new rows, which need not have labels. The columns of the fitted table are its defaults.
func (r *Reader) ToApply(path string, fitted Columns) (Scores, error) {
	t, err := table.Read(path, r.Layout)
	if err != nil {
		return Scores{}, err
	}
	if _, err := t.Find("label", fitted.Label); err == nil {
		r.Label = cmp.Or(r.Label, fitted.Label)
	}
	r.Score, r.Uncertainty = cmp.Or(r.Score, fitted.Score), cmp.Or(r.Uncertainty, fitted.Uncertainty)
	inherited := r.Positive == ""
	r.Positive = cmp.Or(r.Positive, fitted.Positive)
	s, err := r.read(t, false)
	if inherited && fitted.recodedBy(s.negative) {
		err = fail.Invalid("%s has the label %s, so its positive label may not be the saved one, %s",
			path, table.Quote(s.negative), table.Quote(r.Positive))
		return s, fail.Suggest(err, "to choose it", "positive")
	}
	return s, err
}
