package dataset

import (
	"cmp"
	"slices"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/files/table"
)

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
