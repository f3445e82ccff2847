package dataset

import (
	"cmp"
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

// matchLayout takes the layout of Options.Like. Columns correspond by name if both files have names.
// Otherwise the width tells whether this file has the other's columns, those but the label, or its features.
func (s *source) matchLayout(kinds []table.Kind) (err error) {
	o, like, width := s.opts, s.opts.Like, s.header.Width
	s.ignored, s.kept = make([]bool, width), make([]bool, width)
	labelChosen := like.labelChosen && s.Format != "libsvm" // whose labels are in no column
	byName := s.header.Names != nil && like.header.Names != nil
	for from := range like.ignored {
		to := -1
		switch lacksLabel := like.label != noLabel && width == like.header.Width-1; {
		case byName:
			to = indexOfName(s.header.Names, like.header.Names[from])
		case width == like.header.Width, lacksLabel && from < like.label:
			to = from
		case lacksLabel && from > like.label:
			to = from - 1
		}
		if to < 0 {
			continue
		}
		s.ignored[to], s.kept[to] = like.ignored[from], like.kept[from]
		if from == like.label && labelChosen {
			s.label = to
		}
	}
	if o.Ignore == nil {
		return nil
	}
	// The file's own Ignore replaces the other's. It is not applied if every column of data is needed.
	needsLabel := o.Task != Unlabelled && o.LabelFile == ""
	data := count(kinds, table.Data)
	clear(s.ignored)
	if data > like.Features && !(needsLabel && data == like.Features+1) {
		s.ignored, err = s.chosenColumns("ignore", o.Ignore)
	}
	if !byName {
		s.label = noLabel
		if labelChosen && like.label < width && data-count(s.ignored, true) > like.Features {
			s.label = like.label
		}
	}
	return err
}

func count[T comparable](items []T, wanted T) (n int) {
	for _, item := range items {
		if item == wanted {
			n++
		}
	}
	return n
}

// matchFeatures takes the order of Options.Like: by name if both files give names, and else by position.
func (s *source) matchFeatures() error {
	const mismatch = "%s: its columns do not match the source's: "
	like := s.opts.Like
	if like.FeatureNames == nil || s.FeatureNames == nil || slices.Equal(like.FeatureNames, s.FeatureNames) {
		if s.Features != like.Features {
			return fail.Invalid(mismatch+"it has %d features, and the source has %d", s.path, s.Features, like.Features)
		}
		if (like.FeatureNames == nil) != (s.FeatureNames == nil) {
			s.note("columns are matched by position, since only one file names them")
		}
		return nil
	}
	var order []int
	for _, name := range like.FeatureNames {
		j := indexOfName(s.FeatureNames, name)
		if j < 0 {
			return fail.Invalid(mismatch+"it lacks %s", s.path, table.Quote(name))
		}
		order = append(order, s.columns[j])
		s.columns, s.FeatureNames = slices.Delete(s.columns, j, j+1), slices.Delete(s.FeatureNames, j, j+1)
	}
	if len(s.columns) > 0 {
		err := fail.Invalid(mismatch+"%s is not a feature of the source", s.path, table.Quote(s.FeatureNames[0]))
		return fail.Suggest(err, "to leave it out", ignore(s.columns[0]))
	}
	if !slices.IsSorted(order) {
		s.note("columns are put in the source's order, by name")
	}
	s.columns, s.FeatureNames = order, like.FeatureNames
	return nil
}

// matchClasses ranks the file's classes as Options.Like does. It may have others only if classes were chosen.
func (s *source) matchClasses(names []string) (rank []int, _ error) {
	s.ClassNames = s.opts.Like.ClassNames
	for _, name := range names {
		c := table.FindClass(s.ClassNames, name)
		if c < 0 && s.opts.Classes == nil {
			return nil, fail.Invalid("%s: the source has no class %s; it has %s",
				cmp.Or(s.opts.LabelFile, s.path), table.Quote(name), table.List(s.ClassNames))
		}
		rank = append(rank, c)
	}
	return rank, nil
}
