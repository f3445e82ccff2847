package study

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/files/dataset"
	"github.com/margincheck/margincheck/internal/files/table"
)

// Files names a user's data.
type Files struct {
	Source, Target string
	HeldOut        string // labelled rows of the target's domain; optional
	HeldOutLabels  string // the labels of HeldOut or, without it, of Target; optional
	Read           dataset.Options
	TargetIgnore   []string // takes the place of Read.Ignore in the target and the held-out file
	// KeepRows refuses to drop a row of the target, for predictions that must line up with it.
	KeepRows bool
}

// Data are the files once read, with the source's columns and classes.
type Data struct {
	Source, Target *dataset.Data
	HeldOut        *dataset.Data // may be nil
	Notes          []error       // a command must show these
}

// Load reads the files, and refuses one that does not match the source.
func (f Files) Load() (d Data, err error) {
	f.Read.Task = dataset.Multiclass
	if d.Source, err = dataset.Load(f.Source, f.Read); err != nil {
		return d, err
	}
	if c := slices.Index(d.Source.Counts(), 1); c >= 0 {
		note := fmt.Errorf("class %s has only one row; check its spelling", table.Quote(d.Source.ClassNames[c]))
		d.Source.Notes = append(d.Source.Notes, note)
	}
	d.note(f.Source, d.Source)
	others := dataset.Options{
		Task: dataset.Multiclass, Like: d.Source, Ignore: f.TargetIgnore,
		Match: f.Read.Match, Missing: f.Read.Missing, ImageSize: f.Read.ImageSize, Table: f.Read.Table,
	}
	if d.Target, err = f.loadTarget(others); err != nil {
		return d, err
	}
	d.note(f.Target, d.Target)
	if f.HeldOut == "" && f.HeldOutLabels == "" {
		return d, nil
	}
	path := cmp.Or(f.HeldOut, f.Target)
	if d.HeldOut, err = f.loadHeldOut(path, others); err != nil {
		return d, err
	}
	d.note(path, d.HeldOut)
	return d, nil
}

func (d *Data) note(path string, file *dataset.Data) {
	for _, note := range file.Notes {
		note = fmt.Errorf("%s: %w", path, note)
		if !slices.ContainsFunc(d.Notes, func(old error) bool { return old.Error() == note.Error() }) {
			d.Notes = append(d.Notes, note)
		}
	}
}

// loadLike reads a file with the source's features, in the source's order.
func loadLike(path string, opts dataset.Options) (*dataset.Data, error) {
	d, err := dataset.Load(path, opts)
	if err == nil {
		err = matchColumns(opts.Like, d, path)
	}
	return d, fail.Rename(err, "ignore", "target-ignore")
}

func (f Files) loadTarget(opts dataset.Options) (*dataset.Data, error) {
	opts.Task = dataset.Unlabelled
	target, err := loadLike(f.Target, opts)
	if err != nil || !f.KeepRows || opts.Missing != "drop" {
		return target, err
	}
	opts.Missing = "mean"
	if whole, err := loadLike(f.Target, opts); err != nil || whole.Rows != target.Rows {
		err := fail.Param("missing", "drop", "would drop rows of %s, so the predictions would not line up", f.Target)
		return nil, fail.Suggest(err, "", "missing mean")
	}
	return target, nil
}

func (f Files) loadHeldOut(path string, opts dataset.Options) (*dataset.Data, error) {
	opts.LabelFile = f.HeldOutLabels
	d, err := loadLike(path, opts)
	if err != nil {
		return nil, fail.Rename(err, "label-file", "heldout-labels")
	}
	source := opts.Like
	classOf := make([]int, len(d.ClassNames))
	for c, name := range d.ClassNames {
		classOf[c] = table.FindClass(source.ClassNames, name)
		if classOf[c] < 0 && f.Read.Classes == nil {
			return nil, fail.Invalid("%s: the source has no class %s; it has %s",
				cmp.Or(f.HeldOutLabels, path), table.Quote(name), table.List(source.ClassNames))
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
		return nil, fail.Invalid("%s: no row is in one of the chosen classes", path)
	}
	if kept < d.Rows {
		d.Notes = append(d.Notes, fmt.Errorf("rows outside the chosen classes, which are not scored: %d", d.Rows-kept))
	}
	d.Rows, d.X, d.Class, d.ClassNames = kept, d.X[:kept*d.Features], d.Class[:kept], source.ClassNames
	return d, nil
}
