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
	if d.Source, err = d.load(f.Source, f.Read); err != nil {
		return d, err
	}
	if c := slices.Index(d.Source.Counts(), 1); c >= 0 {
		class := table.Quote(d.Source.ClassNames[c])
		d.Notes = append(d.Notes, fmt.Errorf("%s: class %s has only one row; check its spelling", f.Source, class))
	}
	others := dataset.Options{
		Task: dataset.Unlabelled, Like: d.Source, Ignore: f.TargetIgnore, Classes: f.Read.Classes,
		Match: f.Read.Match, Missing: f.Read.Missing, ImageSize: f.Read.ImageSize, Table: f.Read.Table,
	}
	d.Target, err = d.load(f.Target, others)
	switch {
	case err != nil:
	case f.KeepRows && d.Target.Dropped > 0:
		err := fail.Param("missing", "drop", "would drop rows of %s, so the predictions would not line up", f.Target)
		return d, fail.Suggest(err, "", "missing mean")
	case f.HeldOut != "" || f.HeldOutLabels != "":
		others.Task, others.LabelFile = dataset.Multiclass, f.HeldOutLabels
		d.HeldOut, err = d.load(cmp.Or(f.HeldOut, f.Target), others)
	}
	return d, fail.Rename(fail.Rename(err, "ignore", "target-ignore"), "label-file", "heldout-labels")
}

// load reads a file and keeps its notes, once each, since one file may be given twice.
func (d *Data) load(path string, opts dataset.Options) (*dataset.Data, error) {
	file, err := dataset.Load(path, opts)
	if err != nil {
		return nil, err
	}
	for _, note := range file.Notes {
		note = fmt.Errorf("%s: %w", path, note)
		if !slices.ContainsFunc(d.Notes, func(old error) bool { return old.Error() == note.Error() }) {
			d.Notes = append(d.Notes, note)
		}
	}
	return file, nil
}
