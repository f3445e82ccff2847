package dataset

import (
	"slices"
	"strings"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/files/table"
)

// A Task says what labels the caller needs.
type Task int

// The tasks. Unlabelled leaves a table's label column, if any, out of the features.
const (
	Binary     Task = iota // exactly two classes
	Multiclass             // two or more
	Unlabelled
)

// Sides of the square to which images are resized.
const (
	defaultImageSize = 40
	maxImageSize     = 1024
)

// Values of Options.Missing.
const (
	refuse   = "error"
	dropRow  = "drop"
	fillMean = "mean"
)

// Values of Options.Match.
const (
	byIndex    = "index"
	byPosition = "position"
)

// formatsWithColumns are those whose columns the options may choose.
var formatsWithColumns = []string{"table", "npy", "npz", "libsvm"}

// Options say how to read a data set. The zero value reads two classes, and
// detects all that it can.
type Options struct {
	Task Task
	Seed uint64 // picks the rows that Balance keeps
	// Like is a file whose features and classes this one must have. It settles Label and Keep, and Ignore if that
	// is nil. A libsvm file takes its width and its first index, since it leaves zeros out and may show neither.
	Like *Data

	Label     string
	LabelFile string
	Match     string // how the rows of LabelFile go with those of a table
	Classes   []string
	Ignore    []string
	Keep      []string // features that look like identifiers or labels
	Missing   string
	Split     string
	ImageSize int
	Balance   bool
	Table     table.Options
}

func (o Options) refusesMissing() bool { return o.Missing == "" || o.Missing == refuse }

// matchesCase reports whether labels that differ only in letter case are different classes.
func (o Options) matchesCase() bool {
	return table.DifferInCase(o.Classes) || o.Like != nil && table.DifferInCase(o.Like.ClassNames)
}

func (o Options) check() error {
	classes := strings.Join(o.Classes, ",")
	switch {
	case !o.refusesMissing() && o.Missing != dropRow && o.Missing != fillMean:
		return fail.Param("missing", o.Missing, "must be error, drop or mean")
	case o.Match != "" && o.Match != byIndex && o.Match != byPosition:
		return fail.Param("match", o.Match, "must be index or position")
	case o.ImageSize < 0 || o.ImageSize > maxImageSize:
		return fail.Param("image-size", o.ImageSize, "must be from 1 to %d", maxImageSize)
	case len(o.Classes) == 1, o.Task == Binary && len(o.Classes) > 2:
		return fail.Param("classes", classes, "must name two classes, as A,B")
	case o.Label != "" && o.LabelFile != "":
		err := fail.Param("label", o.Label, "cannot go with a file of labels")
		return fail.Suggest(err, "to leave the column out", "ignore "+o.Label)
	}
	return nil
}

// checkFormat refuses an option that the format would ignore.
func (s *source) checkFormat() error {
	o, format := s.opts, s.Format
	for _, option := range []struct {
		name, value string
		formats     []string
	}{
		{"label", o.Label, []string{"table", "npy"}},
		{"ignore", strings.Join(o.Ignore, ","), formatsWithColumns},
		{"keep", strings.Join(o.Keep, ","), formatsWithColumns},
		{"split", o.Split, []string{"npz", "images"}},
		{"label-file", o.LabelFile, []string{"table", "npy", "npz", "idx"}},
	} {
		if option.value != "" && !slices.Contains(option.formats, format) {
			return fail.Param(option.name, option.value, "does not apply to the %s format, only to: %s",
				format, strings.Join(option.formats, ", "))
		}
	}
	if o.ImageSize != 0 && format != "images" {
		return fail.Param("image-size", o.ImageSize, "applies only to a folder of images, not to %s", format)
	}
	return nil
}
