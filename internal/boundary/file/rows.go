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
	Negative    string `json:"negative,omitempty"` // the other label, if the fitted rows had one
}

func (c *Columns) refs() []*string { return []*string{&c.Score, &c.Uncertainty, &c.Label} }

// Scores is a table as rows, in the file's order.
type Scores struct {
	Rows     []boundary.Row
	Labelled bool

	table    *table.Table
	columns  [len(roles)]int
	negative string // the label that is not the positive one, if any row has it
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
func (r *Reader) read(t *table.Table, needLabels bool) (s Scores, err error) {
	for _, note := range t.Notes {
		r.Warnings = append(r.Warnings, fmt.Errorf("%s: %s", t.Path, note))
	}
	cols, err := r.findColumns(t, needLabels)
	if err != nil {
		return s, err
	}
	s.table, s.columns = t, cols
	s.Rows = make([]boundary.Row, t.Rows())
	for i := range s.Rows {
		if s.Rows[i].Score, err = t.Number(i, cols[scoreRole]); err != nil {
			return s, err
		}
		if s.Rows[i].Uncertainty, err = t.Number(i, cols[uncertaintyRole]); err != nil {
			return s, err
		}
	}
	s.Labelled = needLabels || cols[labelRole] != absent && !t.AllMissing(cols[labelRole])
	if s.Labelled {
		err = r.readLabels(&s)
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
			err := fail.Invalid("%s: columns %d and %d are both named %s", t.Path, cols[0]+1, cols[1]+1, name)
			return 0, fail.Suggest(err, "to choose by number", r.param)
		}
	}
	return absent, nil
}

// findColumns goes by the reader's Columns, then by name. A table with no header and no other
// columns is read in the order score, uncertainty, label, if no chosen column is out of that order.
func (r *Reader) findColumns(t *table.Table, needLabels bool) (cols [len(roles)]int, err error) {
	data := t.ColumnsOf(table.Data)
	inOrder := t.Names == nil && (len(data) == len(roles) || len(data) == labelRole && !needLabels)
	for i, ref := range r.refs() {
		if cols[i], err = roles[i].find(t, *ref); err != nil {
			return cols, err
		}
		if other := slices.Index(cols[:i], cols[i]); other >= 0 && cols[i] != absent {
			return cols, fail.Invalid("%s: %s cannot be both the %s and the %s",
				t.Path, t.Describe(cols[i]), roles[other].param, roles[i].param)
		}
		inOrder = inOrder && (cols[i] == absent || slices.Index(data, cols[i]) == i)
	}
	for i, role := range roles {
		switch {
		case cols[i] != absent:
		case inOrder && i < len(data):
			cols[i] = data[i]
		case i == labelRole && !needLabels:
		case t.Names == nil:
			err := fail.Invalid("%s has no header, and is %d columns wide", t.Path, t.Width)
			return cols, fail.Suggest(err, "for the number of the "+role.param+"'s column", role.param)
		default:
			err := fail.Invalid("%s has no column named %s", t.Path, role.param)
			return cols, fail.Suggest(err, "to choose one of "+table.List(t.Names), role.param)
		}
	}
	return cols, nil
}

// opposites maps each label that is plainly positive to the labels that plainly go with it.
var opposites = map[string][]string{
	"1": {"0", "-1"}, "yes": {"no"}, "y": {"n"}, "t": {"f"}, "pos": {"neg"}, "positive": {"negative"},
}

func arePlainPair(positive, negative string) bool {
	return table.FindClass(opposites[strings.ToLower(positive)], negative) >= 0
}

// readLabels also settles the reader's positive class, if the labels are a usual pair.
func (r *Reader) readLabels(s *Scores) error {
	t, col := s.table, s.columns[labelRole]
	labels, err := t.Labels(col, false)
	if err != nil {
		return err
	}
	for _, note := range labels.Notes {
		r.Warnings = append(r.Warnings, fmt.Errorf("%s: %s", t.Path, note))
	}
	names := labels.Names
	switch {
	case len(names) > 2:
		return fail.Invalid("%s: line %d, %s: a third label, where two classes are needed; the column has %s",
			t.Path, slices.Sorted(slices.Values(labels.FirstLine))[2], t.Describe(col), table.List(names))
	case r.Positive != "":
	case len(names) == 1:
		r.Positive = "1"
	case arePlainPair(names[1], names[0]):
		r.Positive = names[1]
	default:
		err := fail.Invalid("%s: either of the labels %s may be the positive one", t.Path, table.List(names))
		return fail.Suggest(err, "", "positive "+names[0], "positive "+names[1])
	}
	positive := table.FindClass(names, r.Positive)
	if len(names) == 2 && positive < 0 {
		return fail.Param("positive", r.Positive, "the labels of %s are %s", t.Path, table.List(names))
	}
	for i := range s.Rows {
		s.Rows[i].Positive = labels.Class[i] == positive
	}
	for c, name := range names {
		if c != positive {
			s.negative = name
		}
	}
	return nil
}
