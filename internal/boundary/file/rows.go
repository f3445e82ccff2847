// Package file reads and writes the files of the boundary command:
// tables of scores, saved boundaries and predictions.
package file

import (
	"fmt"
	"slices"
	"strings"

	"github.com/margincheck/margincheck/internal/boundary"
	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/files/table"
)

// Columns say how a table is read. What is empty is detected.
type Columns struct {
	Score       string `json:"score,omitempty"` // a name, or a number from 1
	Uncertainty string `json:"uncertainty,omitempty"`
	Label       string `json:"label,omitempty"`
	Positive    string `json:"positive,omitempty"` // the label of the positive class
}

// Scores is a table as rows, in the file's order.
type Scores struct {
	Rows     []boundary.Row
	Labelled bool

	positive string // the positive class, if there are labels
	table    *table.Table
}

// A role is one of the three columns.
type role struct {
	param string
	names []string // the first that a table has is taken
}

var roles = [...]role{
	{"score", []string{"score", "scores", "probability", "prob"}},
	{"uncertainty", []string{"uncertainty", "uncertainties", "unc", "entropy"}},
	{"label", []string{"label", "labels", "class", "target", "y"}},
}

const (
	scoreRole, uncertaintyRole, labelRole = 0, 1, 2

	absent = -1
)

// read takes the rows from a table. Labels may be absent unless they are needed.
func (r *Reader) read(t *table.Table, needLabels bool) (s Scores, _ error) {
	for _, note := range t.Notes {
		r.Warnings = append(r.Warnings, fmt.Errorf("%s: %s", t.Path, note))
	}
	s.table = t
	cols, err := r.findColumns(t, needLabels)
	if err != nil {
		return s, err
	}
	s.Rows = make([]boundary.Row, t.Rows())
	for i := range s.Rows {
		if s.Rows[i].Score, err = t.Number(i, cols[scoreRole]); err != nil {
			return s, err
		}
		if s.Rows[i].Uncertainty, err = t.Number(i, cols[uncertaintyRole]); err != nil {
			return s, err
		}
	}
	if s.Labelled = needLabels || cols[labelRole] != absent && !t.AllMissing(cols[labelRole]); s.Labelled {
		err = r.readLabels(&s, cols[labelRole])
	}
	return s, err
}

func (r role) find(t *table.Table, ref string) (int, error) {
	if ref != "" {
		return t.Find(r.param, ref)
	}
	for _, name := range r.names {
		switch cols := t.Named(name); len(cols) {
		case 0:
		case 1:
			return cols[0], nil
		default:
			return 0, fail.Suggest(fail.Invalid("%s: columns %d and %d are both named %s", t.Path, cols[0]+1, cols[1]+1, name), "to choose by number", r.param)
		}
	}
	return absent, nil
}

// findColumns goes by the reader's Columns, then by name. A table with no other columns of data
// is then read in the order score, uncertainty, label, if nothing found so far is out of that order.
func (r *Reader) findColumns(t *table.Table, needLabels bool) (cols [len(roles)]int, err error) {
	data := t.DataColumns()
	inOrder := len(data) == len(roles) || len(data) == labelRole && !needLabels
	for i, ref := range []string{r.Score, r.Uncertainty, r.Label} {
		if cols[i], err = roles[i].find(t, ref); err != nil {
			return cols, err
		}
		if other := slices.Index(cols[:i], cols[i]); other >= 0 && cols[i] != absent {
			return cols, fail.Invalid("%s: %s cannot be both the %s and the %s", t.Path, t.Describe(cols[i]), roles[other].param, roles[i].param)
		}
		inOrder = inOrder && (cols[i] == absent || slices.Index(data, cols[i]) == i)
	}
	for i, role := range roles {
		optional := i == labelRole && !needLabels
		switch {
		case cols[i] != absent:
		case optional && (t.Names != nil || len(data) != len(roles) || !inOrder):
		case inOrder:
			if cols[i] = data[i]; t.Names != nil {
				r.guessed(role.param, fmt.Errorf("%s: taking %s as the %s", t.Path, t.Describe(cols[i]), role.param))
			}
		case t.Names == nil:
			return cols, fail.Suggest(fail.Invalid("%s has no header, and is %d wide", t.Path, t.Columns()), "for the number of the "+role.param+"'s column", role.param)
		default:
			return cols, fail.Suggest(fail.Invalid("%s has no column named %s", t.Path, role.param), "to choose one of "+table.List(t.Names), role.param)
		}
	}
	return cols, nil
}

// plainPairs are the labels whose positive class needs no remark.
var plainPairs = []string{"0 1", "-1 1", "no yes", "n y", "f t", "neg pos", "negative positive"}

func (r *Reader) readLabels(s *Scores, col int) error {
	t, positive := s.table, r.Positive
	labels, err := t.Labels(col)
	if err != nil {
		return err
	}
	names := labels.Names
	if len(names) > 2 {
		third := slices.Sorted(slices.Values(labels.FirstLine))[2]
		return fail.Invalid("%s: line %d, %s: a third label, where two classes are needed; the column has %s", t.Path, third, t.Describe(col), table.List(names))
	}
	switch {
	case positive != "":
		if len(names) == 2 && labels.Find(positive) < 0 {
			return fail.Param("positive", positive, "the labels of %s are %s", t.Path, table.List(names))
		}
	case len(names) == 1:
		positive = "1"
	default:
		if positive = names[1]; !slices.Contains(plainPairs, strings.ToLower(strings.Join(names, " "))) {
			r.guessed("positive", fmt.Errorf("%s: taking %s as positive and %s as negative", t.Path, table.Quote(names[1]), table.Quote(names[0])))
		}
	}
	s.positive = positive
	class := labels.Find(positive)
	for i := range s.Rows {
		s.Rows[i].Positive = labels.Class[i] == class
	}
	return nil
}
