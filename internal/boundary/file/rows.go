// Package file reads and writes the files of the boundary command:
// tables of scores, saved boundaries and predictions.
package file

import (
	"cmp"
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

// Or fills what c leaves empty from another table's choices.
func (c Columns) Or(other Columns) Columns {
	return Columns{
		cmp.Or(c.Score, other.Score), cmp.Or(c.Uncertainty, other.Uncertainty),
		cmp.Or(c.Label, other.Label), cmp.Or(c.Positive, other.Positive),
	}
}

// Scores is a table as rows, in the file's order.
type Scores struct {
	Rows     []boundary.Row
	Labelled bool
	Positive string // the positive class, if there are labels
	Warnings []string
}

// A role is one of the three columns.
type role struct {
	flag  string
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

// HasColumn reports whether a table has the column that a flag's value names.
func HasColumn(t *table.Table, ref string) bool {
	_, err := t.Find("", ref)
	return err == nil
}

// ReadScores takes the rows from a table. Labels may be absent unless they are needed.
func ReadScores(t *table.Table, c Columns, needLabels bool) (Scores, error) {
	var s Scores
	for _, note := range t.Notes {
		s.Warnings = append(s.Warnings, t.Path+": "+note)
	}
	cols, err := s.findColumns(t, c, needLabels)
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
	if s.Labelled = needLabels || cols[labelRole] != absent && !allMissing(t, cols[labelRole]); s.Labelled {
		err = s.readLabels(t, cols[labelRole], c.Positive)
	}
	return s, err
}

func allMissing(t *table.Table, col int) bool {
	for row := range t.Rows() {
		if !t.Missing(row, col) {
			return false
		}
	}
	return true
}

func (r role) find(t *table.Table, ref string) (int, error) {
	if ref != "" {
		return t.Find(r.flag, ref)
	}
	for _, name := range r.names {
		switch cols := t.Named(name); len(cols) {
		case 0:
		case 1:
			return cols[0], nil
		default:
			return 0, fail.Invalid("%s: columns %d and %d are both named %s; give --%s with a number", t.Path, cols[0]+1, cols[1]+1, name, r.flag)
		}
	}
	return absent, nil
}

// findColumns goes by flag, then by name. A table with no other columns is then
// read in the order score, uncertainty, label, if nothing found so far is out of that order.
func (s *Scores) findColumns(t *table.Table, c Columns, needLabels bool) (cols [len(roles)]int, err error) {
	inOrder := t.Columns() == len(roles) || t.Columns() == labelRole && !needLabels
	for i, ref := range []string{c.Score, c.Uncertainty, c.Label} {
		if cols[i], err = roles[i].find(t, ref); err != nil {
			return cols, err
		}
		if other := slices.Index(cols[:i], cols[i]); other >= 0 && cols[i] != absent {
			return cols, fail.Invalid("%s: %s cannot be both the %s and the %s", t.Path, t.Describe(cols[i]), roles[other].flag, roles[i].flag)
		}
		inOrder = inOrder && (cols[i] == absent || cols[i] == i)
	}
	for i, r := range roles {
		optional := i == labelRole && !needLabels
		switch {
		case cols[i] != absent:
		case optional && (t.Names != nil || t.Columns() != len(roles) || !inOrder):
		case inOrder:
			if cols[i] = i; t.Names != nil {
				s.Warnings = append(s.Warnings, fmt.Sprintf("%s: taking %s as the %s; --%s chooses it", t.Path, t.Describe(i), r.flag, r.flag))
			}
		case t.Names == nil:
			return cols, fail.Invalid("%s has no header, so give the number of the %s's column with --%s; the table is %d wide", t.Path, r.flag, r.flag, t.Columns())
		default:
			return cols, fail.Invalid("%s has no column named %s; give --%s with one of %s", t.Path, r.flag, r.flag, table.List(t.Names))
		}
	}
	return cols, nil
}

// plainPairs are the labels whose positive class needs no remark.
var plainPairs = []string{"0 1", "-1 1", "no yes", "n y", "f t", "neg pos", "negative positive"}

func (s *Scores) readLabels(t *table.Table, col int, positive string) error {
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
			s.Warnings = append(s.Warnings, fmt.Sprintf("%s: taking %s as positive and %s as negative; --positive chooses it", t.Path, table.Quote(names[1]), table.Quote(names[0])))
		}
	}
	s.Positive = positive
	class := labels.Find(positive)
	for i := range s.Rows {
		s.Rows[i].Positive = labels.Class[i] == class
	}
	return nil
}
