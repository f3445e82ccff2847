package dataset

import (
	"slices"
	"strconv"
	"strings"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/files/table"
)

const noLabel = -1

// A layout says what the columns of a table or an array are for.
type layout struct {
	names         []string // nil if there is no header
	label         int
	labelChosen   bool // by an option, and not by its name
	ignored, kept []bool
}

// A finder returns the column that a user gave for a parameter.
type finder func(param, ref string) (int, error)

// setLayout applies the options to a file of this many columns, of which some may be an index and the rest are data.
func (s *source) setLayout(width, data int, find finder) (err error) {
	o := s.opts
	s.label = noLabel
	if o.Like != nil {
		return s.matchLayout(width, data, find)
	}
	if s.ignored, err = chosenColumns("ignore", o.Ignore, width, find); err != nil {
		return err
	}
	if s.kept, err = chosenColumns("keep", o.Keep, width, find); err != nil {
		return err
	}
	for col := range width {
		if s.kept[col] && s.ignored[col] {
			return fail.Param("keep", strings.Join(o.Keep, ","), "column %d is also among those ignored", col+1)
		}
	}
	if o.Label == "" {
		return nil
	}
	s.labelChosen = true
	if s.label, err = find("label", o.Label); err == nil && s.ignored[s.label] {
		err = fail.Param("label", o.Label, "this column is also among those ignored")
	}
	return err
}

// numberColumns sets the layout and the features of a file whose columns have no names.
func (s *source) numberColumns(width int) error {
	err := s.setLayout(width, width, func(param, ref string) (int, error) {
		n, err := strconv.Atoi(ref)
		if err != nil || n < 1 || n > width {
			return 0, fail.Param(param, ref, "this file's columns go by number, from 1 to %d", width)
		}
		return n - 1, nil
	})
	for col, ignored := range s.ignored {
		if !ignored && col != s.label {
			s.columns = append(s.columns, col)
		}
	}
	s.Features = len(s.columns)
	return err
}

// settleFeatures names the features, and puts them in the order of any file that they must match.
func (s *source) settleFeatures() error {
	if s.Features == 0 {
		err := fail.Invalid("%s: no column is left as a feature", s.path)
		return fail.Suggest(err, "to read it another way", "label", "ignore", "delimiter")
	}
	if s.names != nil {
		for _, col := range s.columns {
			s.FeatureNames = append(s.FeatureNames, s.names[col])
		}
	}
	if s.opts.Like != nil {
		return s.matchFeatures()
	}
	return nil
}

// indexOfName prefers the exact spelling, since x and X may be two columns.
func indexOfName(names []string, name string) int {
	if col := slices.Index(names, name); col >= 0 {
		return col
	}
	return slices.IndexFunc(names, func(other string) bool { return table.FoldName(other) == table.FoldName(name) })
}

// chosenColumns resolves names, numbers and ranges such as 3-7.
func chosenColumns(param string, refs []string, width int, find finder) ([]bool, error) {
	chosen := make([]bool, width)
	for _, ref := range refs {
		col, err := find(param, ref)
		if err == nil {
			chosen[col] = true
			continue
		}
		from, to, _ := strings.Cut(strings.TrimSpace(ref), "-")
		first, err1 := strconv.Atoi(from)
		last, err2 := strconv.Atoi(to)
		if err1 != nil || err2 != nil {
			return nil, err
		}
		if first < 1 || first > last || last > width {
			return nil, fail.Param(param, ref, "a range must rise, within columns 1 to %d", width)
		}
		for col := first - 1; col < last; col++ {
			chosen[col] = true
		}
	}
	return chosen, nil
}
