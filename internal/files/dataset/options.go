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
	DefaultImageSize = 40
	MaxImageSize     = 1024
)

// Values of Options.Missing.
const (
	refuse   = "error"
	dropRow  = "drop"
	fillMean = "mean"
)

// Options say how to read a data set. The zero value reads two classes, and
// detects all that it can. Messages name the fields as the flags of [Options.Bind].
type Options struct {
	Task Task   `json:"-"`
	Seed uint64 `json:"-"` // picks the rows that Balance keeps
	// Like gives a libsvm file the width and the first index of another file.
	// Since it leaves zeros out, it may show neither.
	Like *Data `json:"-"`

	Label     string        `json:"label,omitempty"`
	LabelFile string        `json:"label_file,omitempty"`
	Classes   []string      `json:"classes,omitempty"`
	Ignore    []string      `json:"ignore,omitempty"`
	Missing   string        `json:"missing,omitempty"`
	Split     string        `json:"split,omitempty"`
	ImageSize int           `json:"image_size,omitempty"`
	Balance   bool          `json:"balance,omitempty"`
	Table     table.Options `json:"table,omitzero"`
}

// FlagSet is the part of a pflag set that [Options.Bind] needs.
type FlagSet interface {
	table.FlagSet
	BoolVar(p *bool, name string, value bool, usage string)
	StringSliceVar(p *[]string, name string, value []string, usage string)
}

// Bind defines a flag for each option but Task, Seed and Like.
func (o *Options) Bind(flags FlagSet) {
	flags.StringVar(&o.Label, "label", "", "a table's label column, by name or by number from 1 (default: the one named label, class or target)")
	flags.StringVar(&o.LabelFile, "label-file", "", "a file of labels, one for each row: text, npy or idx")
	flags.StringSliceVar(&o.Classes, "classes", nil, "the classes to keep, in order, as A,B")
	flags.StringSliceVar(&o.Ignore, "ignore", nil, "a table's columns that are not features: names, numbers from 1, or ranges such as 3-7")
	flags.StringVar(&o.Missing, "missing", "", "what to do with a missing value: error (default), drop its row, or use its column's mean")
	flags.StringVar(&o.Split, "split", "", "the part of an npz file to read: train, val, test or all (default)")
	flags.IntVar(&o.ImageSize, "image-size", 0, "the side in pixels to which a folder's images are resized (default 40)")
	flags.BoolVar(&o.Balance, "balance", false, "keep as many rows of each class as the rarest has, drawn by --seed")
	o.Table.Bind(flags)
}

func (o Options) refusesMissing() bool { return o.Missing == "" || o.Missing == refuse }

func (o Options) check() error {
	classes := strings.Join(o.Classes, ",")
	switch {
	case !o.refusesMissing() && o.Missing != dropRow && o.Missing != fillMean:
		return fail.Param("missing", o.Missing, "must be error, drop or mean")
	case o.ImageSize < 0 || o.ImageSize > MaxImageSize:
		return fail.Param("image-size", o.ImageSize, "must be from 1 to %d", MaxImageSize)
	case o.Task == Unlabelled && (len(o.Classes) > 0 || o.Balance || o.LabelFile != ""):
		return fail.Invalid("--classes, --balance and --label-file do not apply to unlabelled data")
	case len(o.Classes) == 1, o.Task == Binary && len(o.Classes) > 2:
		return fail.Param("classes", classes, "must name two classes, as A,B")
	case o.Label != "" && o.LabelFile != "":
		return fail.Param("label", o.Label, "cannot go with --label-file; to leave a column out, use --ignore")
	}
	return nil
}

// checkApplies refuses an option that the format would ignore.
func (o Options) checkApplies(format string) error {
	for _, flag := range []struct {
		name    string
		given   bool
		formats []string
	}{
		{"label", o.Label != "", []string{"table", "npy"}},
		{"ignore", len(o.Ignore) > 0, []string{"table", "npy"}},
		{"split", o.Split != "", []string{"npz"}},
		{"image-size", o.ImageSize != 0, []string{"images"}},
		{"label-file", o.LabelFile != "", []string{"table", "npy", "npz", "idx"}},
	} {
		if flag.given && !slices.Contains(flag.formats, format) {
			return fail.Invalid("--%s does not apply to the %s format, only to: %s", flag.name, format, strings.Join(flag.formats, ", "))
		}
	}
	return nil
}
