// Package file reads and writes the files of the boundary command:
// tables of scores, saved boundaries and predictions.
package file

import (
	"cmp"
	"fmt"
	"slices"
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
