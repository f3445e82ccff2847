package dataset

import (
	"slices"
	"strconv"
	"strings"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/files/table"
)

const noLabel = -1

// A layout says what the columns of a file are for.
type layout struct {
	header        table.Columns
	label         int
	labelChosen   bool // by an option, and not by its name
	ignored, kept []bool
}

// numberedColumns are those of an array or a libsvm file, whose errors get the path from [source.openBytes].
func numberedColumns(width int) table.Columns { return table.Columns{Path: "this file", Width: width} }

// chooseColumns decides which column is the label, and which are features.
func (s *source) chooseColumns(header table.Columns) error {
	s.header, s.label = header, noLabel
	kinds := make([]table.Kind, header.Width)
	if s.table != nil {
		kinds = s.table.Kinds()
	}
	var err error
	if s.opts.Like != nil {
		err = s.matchLayout(kinds)
	} else {
		err = s.layoutFromOptions()
	}
	if err == nil && s.table != nil {
		err = s.findLabel()
	}
	if err != nil {
		return err
	}
	for col, kind := range kinds {
		switch {
		case col == s.label || s.ignored[col]:
		case kind == table.Empty:
			s.note("%s is empty, and is left out", header.Describe(col))
		case kind == table.Index && !s.kept[col]:
			s.note("%s is an index of the rows, and is left out", header.Describe(col))
		default:
			s.columns = append(s.columns, col)
		}
	}
	s.Features = len(s.columns)
	return nil
}

func (s *source) layoutFromOptions() (err error) {
	o := s.opts
	if s.ignored, err = s.chosenColumns("ignore", o.Ignore); err != nil {
		return err
	}
	if s.kept, err = s.chosenColumns("keep", o.Keep); err != nil {
		return err
	}
	for col := range s.header.Width {
		if s.kept[col] && s.ignored[col] {
			return fail.Param("keep", strings.Join(o.Keep, ","), "column %d is also among those ignored", col+1)
		}
	}
	if o.Label == "" {
		return nil
	}
	s.labelChosen = true
	if s.label, err = s.header.Find("label", o.Label); err == nil && s.ignored[s.label] {
		err = fail.Param("label", o.Label, "this column is also among those ignored")
	}
	return err
}

// settleFeatures names the features, and puts them in the order of any file that they must match.
func (s *source) settleFeatures() error {
	if s.Features == 0 {
		err := fail.Invalid("%s: no column is left as a feature", s.path)
		return fail.Suggest(err, "to read it another way", "label", "ignore", "delimiter")
	}
	if s.header.Names != nil {
		for _, col := range s.columns {
			s.FeatureNames = append(s.FeatureNames, s.header.Names[col])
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
func (l layout) chosenColumns(param string, refs []string) ([]bool, error) {
	chosen := make([]bool, l.header.Width)
	for _, ref := range refs {
		col, err := l.header.Find(param, ref)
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
		if first < 1 || first > last || last > len(chosen) {
			return nil, fail.Param(param, ref, "a range must rise, within columns 1 to %d", len(chosen))
		}
		for col := first - 1; col < last; col++ {
			chosen[col] = true
		}
	}
	return chosen, nil
}
