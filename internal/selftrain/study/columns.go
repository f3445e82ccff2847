package study

import (
	"errors"
	"fmt"
	"slices"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/files/dataset"
	"github.com/margincheck/margincheck/internal/files/table"
)

// matchColumns puts the features of d in the source's order: by name if both
// files give names, and else by position.
func matchColumns(source, d *dataset.Data, path string) error {
	if source.FeatureNames != nil && d.FeatureNames != nil {
		return matchNames(source.FeatureNames, d, path)
	}
	if d.Features != source.Features {
		return mismatch(path, "it has %d features, and the source has %d", d.Features, source.Features)
	}
	if source.FeatureNames != nil || d.FeatureNames != nil {
		d.Notes = append(d.Notes, errors.New("columns are matched by position, since only one file names them"))
	}
	if d.Format == "libsvm" && !slices.ContainsFunc(d.Column(d.Features-1), func(x float64) bool { return x != 0 }) {
		d.Notes = append(d.Notes, fmt.Errorf("feature %d of %[1]d never occurs, and is taken as 0; "+
			"check that indices start where the source's do", d.Features))
	}
	return nil
}

func matchNames(names []string, d *dataset.Data, path string) error {
	unused := map[string][]int{}
	for j, name := range d.FeatureNames {
		unused[table.FoldName(name)] = append(unused[table.FoldName(name)], j)
	}
	order := make([]int, len(names))
	for j, name := range names {
		key := table.FoldName(name)
		if len(unused[key]) == 0 {
			return mismatch(path, "it lacks %s", table.Quote(name))
		}
		// Names that fold alike, as x and X do, are told apart by their spelling if possible.
		at := max(slices.IndexFunc(unused[key], func(c int) bool { return d.FeatureNames[c] == name }), 0)
		order[j] = unused[key][at]
		unused[key] = slices.Delete(unused[key], at, at+1)
	}
	for _, name := range d.FeatureNames {
		if len(unused[table.FoldName(name)]) > 0 {
			return mismatch(path, "%s is not a feature of the source", table.Quote(name))
		}
	}
	if slices.IsSorted(order) {
		return nil
	}
	original := make([]float64, d.Features)
	for i := range d.Rows {
		copy(original, d.Row(i))
		for j, from := range order {
			d.Row(i)[j] = original[from]
		}
	}
	d.FeatureNames, d.Notes = names, append(d.Notes, errors.New("columns are put in the source's order, by name"))
	return nil
}

func mismatch(path, format string, args ...any) error {
	return fail.Invalid("%s: its columns do not match the source's: %s", path, fmt.Sprintf(format, args...))
}
