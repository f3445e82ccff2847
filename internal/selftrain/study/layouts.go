package study

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/files/dataset"
	"github.com/margincheck/margincheck/model"
)

// loadLike reads a file in the first layout that gives the source's features.
// If none does, it prefers an error about the file to one about a flag.
func (f Files) loadLike(source *dataset.Data, path string, opts dataset.Options) (*dataset.Data, error) {
	var failures []error
	for _, layout := range f.layouts(opts) {
		d, err := dataset.Load(path, layout)
		if err == nil {
			err = matchColumns(source, d, path)
		}
		if err == nil {
			if layout.Label != "" && layout.Task == dataset.Unlabelled {
				d.Notes = append(d.Notes, fmt.Errorf("column %s is taken as the label, and is not a feature", layout.Label))
			}
			if layout.Ignore == nil && len(opts.Ignore)+len(f.TargetIgnore) > 0 && d.FeatureNames == nil {
				d.Notes = append(d.Notes, errors.New("it has as many columns as the source has features, so none is left out"))
			}
			return d, nil
		}
		failures = append(failures, err)
	}
	aboutFile := slices.IndexFunc(failures, func(err error) bool {
		_, aboutFlag := errors.AsType[*model.ParamError](err)
		return !aboutFlag
	})
	return nil, fail.Rename(failures[max(aboutFile, 0)], "ignore", "target-ignore")
}

// layouts are the source's own, that without its label column, and the features alone.
func (f Files) layouts(opts dataset.Options) (all []dataset.Options) {
	withoutLabel := closeGap(opts.Ignore, opts.Label)
	if f.TargetIgnore != nil {
		opts.Ignore, withoutLabel = f.TargetIgnore, f.TargetIgnore
	}
	if opts.Label == "" || opts.LabelFile == "" {
		all = append(all, opts)
	}
	if opts.Label != "" {
		opts.Label, opts.Ignore = "", withoutLabel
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
