// Package dataset loads features and labels from the files that users have:
// tables, ARFF, libsvm text, npy, npz, idx, gzip of those, and folders of images.
//
// A format is recognised by its contents, not by its name. Every error is bad
// input, names the file, and suggests the option that settles the matter.
package dataset

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"slices"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/files"
	"github.com/margincheck/margincheck/internal/files/table"
)

// Data holds at least one row of finite features, in the order of the file.
type Data struct {
	Format         string // table, libsvm, npy, npz, idx or images
	Rows, Features int
	X              []float64 // row-major
	FeatureNames   []string  // nil if the file gives none

	// Classes are in the order of Options.Classes, or else that of [table.Labels].
	// Both are nil when the task is Unlabelled.
	Class      []int
	ClassNames []string

	Notes []error // what was inferred or left out; a command must show these

	layout     layout
	firstIndex int // of a libsvm file: 0 or 1
}

// Row returns the features of row i, as a view of X.
func (d *Data) Row(i int) []float64 { return d.X[i*d.Features : (i+1)*d.Features : (i+1)*d.Features] }

// Column returns a copy of feature j.
func (d *Data) Column(j int) []float64 {
	values := make([]float64, d.Rows)
	for i := range values {
		values[i] = d.Row(i)[j]
	}
	return values
}

// Counts returns the number of rows in each class.
func (d *Data) Counts() []int {
	counts := make([]int, len(d.ClassNames))
	for _, c := range d.Class {
		counts[c]++
	}
	return counts
}

// A source is an opened file whose features are not yet converted, so that only
// the rows that are kept take memory.
type source struct {
	format         string
	rows, features int
	firstIndex     int
	notes          []error
	labels         *table.Labels // nil if the file has none

	layout               // of a table or an array
	columns []int        // those that are features
	table   *table.Table // nil for other formats

	// read writes one row into dst, which starts as zeros. It writes NaN for a
	// missing value, unless the options make that an error.
	read func(row int, dst []float64) error
}

func (s *source) note(format string, args ...any) {
	s.notes = append(s.notes, fmt.Errorf(format, args...))
}

// Load reads a file or a folder of images.
func Load(path string, opts Options) (*Data, error) {
	if err := opts.check(); err != nil {
		return nil, err
	}
	src, err := open(path, opts)
	if err != nil {
		return nil, err
	}
	return src.load(path, opts)
}

func open(path string, opts Options) (*source, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return openImages(path, opts)
	}
	data, err := files.Read(path)
	if err != nil {
		return nil, files.Named(path, err)
	}
	return openBytes(path, data, opts)
}

var errSciPySparse = fail.Invalid("a SciPy sparse matrix or Matrix Market file, which is not read; " +
	"save it with numpy.save after toarray(), or as libsvm text")

func openBytes(path string, data []byte, opts Options) (src *source, err error) {
	switch {
	case isZip(data):
		src, err = openNPZ(path, data, opts)
	case bytes.HasPrefix(data, npyMagic), isIDX(data):
		src, err = openArray(path, data, opts)
	case bytes.HasPrefix(data, []byte("%%MatrixMarket")): // Its lines would pass for a table.
		err = errSciPySparse
	default:
		if data, err = files.Decode(data, opts.Table.Encoding); err != nil {
			break
		}
		if opts.Table.Delimiter != "" || !isLibSVM(data) {
			return openTable(path, data, opts)
		}
		src, err = openLibSVM(data, opts)
	}
	if err != nil {
		return nil, files.Named(path, err)
	}
	return src, nil
}

func (s *source) load(path string, opts Options) (*Data, error) {
	if err := opts.checkApplies(s.format); err != nil {
		return nil, err
	}
	if opts.LabelFile != "" {
		if err := s.attachLabels(path, opts); err != nil {
			return nil, err
		}
	}
	if s.labels == nil && opts.Task != Unlabelled {
		return nil, fail.Suggest(fail.Invalid("%s holds no labels", path), "to name their file", "label-file")
	}
	if s.features == 0 {
		err := fail.Invalid("%s: no column is left as a feature", path)
		return nil, fail.Suggest(err, "to read it another way", "label", "ignore", "delimiter")
	}
	d := &Data{Format: s.format, Features: s.features, Notes: s.notes, layout: s.layout, firstIndex: s.firstIndex}
	if s.names != nil {
		for _, col := range s.columns {
			d.FeatureNames = append(d.FeatureNames, s.names[col])
		}
	}
	rows, err := d.choose(path, s, opts)
	if err != nil {
		return nil, err
	}
	d.Rows = len(rows)
	if d.Rows > files.MaxValues/d.Features {
		return nil, files.Named(path, tooManyValues(d.Rows, d.Features))
	}
	d.X = make([]float64, d.Rows*d.Features)
	for i, row := range rows {
		if err := s.read(row, d.Row(i)); err != nil {
			return nil, err
		}
	}
	if opts.Like == nil && slices.Contains(formatsWithColumns, s.format) {
		if err := d.refuseIdentifiers(path, s.columns); err != nil {
			return nil, err
		}
	}
	if opts.Missing == fillMean {
		if err := d.fillMeans(path); err != nil {
			return nil, err
		}
	}
	return d, nil
}

func tooManyValues(rows, features int) error {
	return fail.Invalid("%d rows of %d features are more than the limit of %d values",
		rows, features, files.MaxValues)
}

func missingValue(place string) error {
	return fail.Suggest(fail.Invalid("%s: missing value", place), "", "missing drop", "missing mean")
}

func (d *Data) fillMeans(path string) error {
	means, known := make([]float64, d.Features), make([]float64, d.Features)
	for i, v := range d.X {
		if j := i % d.Features; !math.IsNaN(v) {
			known[j]++
			means[j] += v/known[j] - means[j]/known[j] // A sum could overflow.
		}
	}
	filled := 0
	for i, v := range d.X {
		if j := i % d.Features; math.IsNaN(v) {
			if known[j] == 0 {
				err := fail.Invalid("%s: feature %d has no values, so no mean", path, j+1)
				return fail.Suggest(err, "to leave its column out", "ignore")
			}
			d.X[i] = means[j]
			filled++
		}
	}
	d.note(filled, "missing values replaced by the mean of their column")
	return nil
}
