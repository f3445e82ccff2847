package file

import (
	"cmp"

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

func (r *Reader) guessed(param string, guess error) {
	r.Warnings = append(r.Warnings, fail.Suggest(guess, "to choose it", param))
}

// ToFit reads the rows to fit and, if test names a file, those to try the fit
// on. The first table settles which class is positive.
func (r *Reader) ToFit(path, test string) (rows, testRows []boundary.Row, _ error) {
	first, err := r.labelled(path)
	if err != nil {
		return nil, nil, err
	}
	if boundary.Total(first.Rows).TP == 0 {
		err := fail.NoAnswer("%s: no row has the positive label %s, so there is no recall", path, table.Quote(first.positive))
		return nil, nil, fail.Suggest(err, "to choose that label", "positive")
	}
	if r.Positive = first.positive; test == "" {
		return first.Rows, nil, nil
	}
	second, err := r.labelled(test)
	return first.Rows, second.Rows, err
}

func (r *Reader) labelled(path string) (Scores, error) {
	t, err := table.Read(path, r.Layout)
	if err != nil {
		return Scores{}, err
	}
	return r.read(t, true)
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
	r.Positive = cmp.Or(r.Positive, fitted.Positive)
	return r.read(t, false)
}
