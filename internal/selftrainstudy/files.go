package selftrainstudy

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/margincheck/margincheck/internal/dataset"
	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/table"
	"github.com/margincheck/margincheck/model"
)

// Files names a user's data.
type Files struct {
	Source, Target string
	HeldOut        string // labelled rows of the target's domain; optional
	HeldOutLabels  string // the labels of HeldOut or, without it, of Target; optional
	Read           dataset.Options
	// KeepRows refuses to drop a row of the target, for predictions that must line up with it.
	KeepRows bool
}

// Data are the files once read, with the source's columns and classes.
type Data struct {
	Source, Target *dataset.Data
	HeldOut        *dataset.Data // may be nil
	Notes          []string      // a command must show these
}

func (d Data) String() string {
	text := fmt.Sprintf("%d × %d source in %d classes, %d × %[2]d target", d.Source.Rows, d.Source.Features, len(d.Source.ClassNames), d.Target.Rows)
	if d.HeldOut != nil {
		text += fmt.Sprintf(", %d held out", d.HeldOut.Rows)
	}
	return text
}

// Load reads the files, and refuses one that does not match the source.
func (f Files) Load() (d Data, err error) {
	f.Read.Task = dataset.Multiclass
	if d.Source, err = dataset.Load(f.Source, f.Read); err != nil {
		return d, err
	}
	d.note(f.Source, d.Source)
	// What selects the source's rows does not apply to the other files.
	others := f.Read
	others.Features, others.Classes, others.LabelFile, others.Balance, others.Split = d.Source.Features, nil, "", false, ""
	if d.Target, err = f.loadTarget(d.Source, others); err != nil {
		return d, err
	}
	d.note(f.Target, d.Target)
	if f.HeldOut == "" && f.HeldOutLabels == "" {
		return d, nil
	}
	path := cmp.Or(f.HeldOut, f.Target)
	if d.HeldOut, err = f.loadHeldOut(path, d.Source, others); err != nil {
		return d, err
	}
	d.note(path, d.HeldOut)
	return d, nil
}

func (d *Data) note(path string, file *dataset.Data) {
	for _, note := range file.Notes {
		if note = path + ": " + note; !slices.Contains(d.Notes, note) {
			d.Notes = append(d.Notes, note)
		}
	}
}

func (f Files) loadTarget(source *dataset.Data, opts dataset.Options) (*dataset.Data, error) {
	opts.Task = dataset.Unlabelled
	target, err := loadLike(source, f.Target, opts)
	if err != nil || !f.KeepRows || opts.Missing != "drop" {
		return target, err
	}
	opts.Missing = "mean"
	if whole, err := loadLike(source, f.Target, opts); err != nil || whole.Rows != target.Rows {
		return nil, fail.Param("missing", "drop", "would drop rows of %s, so the predictions would not line up with it; give --missing mean", f.Target)
	}
	return target, nil
}

func (f Files) loadHeldOut(path string, source *dataset.Data, opts dataset.Options) (*dataset.Data, error) {
	opts.LabelFile = f.HeldOutLabels
	d, err := loadLike(source, path, opts)
	if err != nil {
		if text := err.Error(); strings.Contains(text, "--label-file") { // That flag is the source's.
			return nil, fail.Invalid("%s", strings.ReplaceAll(text, "--label-file", "--heldout-labels"))
		}
		return nil, fail.Rename(err, "label-file", "heldout-labels")
	}
	classOf := make([]int, len(d.ClassNames))
	for c, name := range d.ClassNames {
		if classOf[c] = (table.Labels{Names: source.ClassNames}).Find(name); classOf[c] < 0 && f.Read.Classes == nil {
			return nil, fail.Invalid("%s: the source has no class %s; it has %s", cmp.Or(f.HeldOutLabels, path), table.Quote(name), table.List(source.ClassNames))
		}
	}
	kept := 0
	for i, c := range d.Class {
		if classOf[c] >= 0 {
			copy(d.Row(kept), d.Row(i))
			d.Class[kept] = classOf[c]
			kept++
		}
	}
	if kept == 0 {
		return nil, fail.Invalid("%s: no row is in one of --classes", path)
	}
	if kept < d.Rows {
		d.Notes = append(d.Notes, fmt.Sprintf("rows outside --classes, which are not scored: %d", d.Rows-kept))
	}
	d.Rows, d.X, d.Class, d.ClassNames = kept, d.X[:kept*d.Features], d.Class[:kept], source.ClassNames
	return d, nil
}

// loadLike reads a file in the first layout that gives the source's features.
// If none does, it prefers an error about the file to one about a flag.
func loadLike(source *dataset.Data, path string, opts dataset.Options) (*dataset.Data, error) {
	var failures []error
	for _, layout := range layouts(opts) {
		d, err := dataset.Load(path, layout)
		if err == nil {
			err = matchColumns(source, d, path)
		}
		if err == nil {
			if layout.Label != "" && layout.Task == dataset.Unlabelled {
				d.Notes = append(d.Notes, fmt.Sprintf("column %s is taken as the label, and is not a feature", layout.Label))
			}
			if layout.Ignore == nil && opts.Ignore != nil && d.FeatureNames == nil {
				d.Notes = append(d.Notes, "it has as many columns as the source has features, so --ignore is not applied to it")
			}
			return d, nil
		}
		failures = append(failures, err)
	}
	aboutFile := slices.IndexFunc(failures, func(err error) bool {
		_, aboutFlag := errors.AsType[*model.ParamError](err)
		return !aboutFlag
	})
	return nil, failures[max(aboutFile, 0)]
}

// layouts are the source's own, that without its label column, and the features alone.
func layouts(opts dataset.Options) (all []dataset.Options) {
	if opts.Label == "" || opts.LabelFile == "" {
		all = append(all, opts)
	}
	if opts.Label != "" {
		opts.Label, opts.Ignore = "", closeGap(opts.Ignore, opts.Label)
		all = append(all, opts)
	}
	if opts.Ignore != nil {
		opts.Ignore = nil
		all = append(all, opts)
	}
	return all
}

// closeGap renumbers columns and ranges for a file that lacks the label's column.
func closeGap(columns []string, label string) []string {
	gap, err := strconv.Atoi(strings.TrimSpace(label))
	if err != nil {
		return columns
	}
	columns = slices.Clone(columns)
	for i, column := range columns {
		from, to, _ := strings.Cut(strings.TrimSpace(column), "-")
		first, err1 := strconv.Atoi(from)
		last, err2 := strconv.Atoi(cmp.Or(to, from))
		if err1 == nil && err2 == nil && first > gap {
			columns[i] = fmt.Sprintf("%d-%d", first-1, last-1)
		}
	}
	return columns
}
