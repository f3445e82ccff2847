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

	Dropped int     // rows left out for a missing feature
	Notes   []error // what was inferred or left out; a command must show these

	layout         // of every format but images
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

func (d *Data) note(format string, args ...any) {
	d.Notes = append(d.Notes, fmt.Errorf(format, args...))
}

func (d *Data) noteCount(what string, n int) {
	if n > 0 {
		d.note("%s: %d", what, n)
	}
}

// A source is an opened file whose features are not yet converted, so that only
// the rows that are kept take memory. Until then, Rows counts all of the file's.
type source struct {
	*Data
	path string
	opts Options

	table   *table.Table     // nil for other formats
	classes table.Classifier // gathers the labels of other formats
	labels  table.Labels     // of every row of the file, unless the task needs none
	columns []int            // those that are features
	rows    []int            // those that are kept

	// read writes one row into dst, which starts as zeros. It writes NaN for a
	// missing value, unless the options make that an error.
	read func(row int, dst []float64) error
}

func newSource(path string, opts Options) *source {
	return &source{Data: &Data{}, path: path, opts: opts, classes: table.Classifier{MatchCase: opts.matchesCase()}}
}

// Load reads a file or a folder of images.
func Load(path string, opts Options) (*Data, error) {
	if err := opts.check(); err != nil {
		return nil, err
	}
	s := newSource(path, opts)
	if err := s.open(); err != nil {
		return nil, err
	}
	if err := s.load(); err != nil {
		return nil, err
	}
	return s.Data, nil
}

func (s *source) open() error {
	if isFolder(s.path) {
		return files.Named(s.path, s.openImages())
	}
	data, err := files.Read(s.path)
	if err != nil {
		return files.Named(s.path, err)
	}
	return s.openBytes(data)
}

var errSciPySparse = fail.Invalid("a SciPy sparse matrix or Matrix Market file, which is not read; " +
	"save it with numpy.save after toarray(), or as libsvm text")

func (s *source) openBytes(data []byte) error {
	switch {
	case isZip(data):
		return files.Named(s.path, s.openNPZ(data))
	case isArray(data):
		return files.Named(s.path, s.openArray(data))
	case bytes.HasPrefix(data, []byte("%%MatrixMarket")): // Its lines would pass for a table.
		return files.Named(s.path, errSciPySparse)
	}
	text, err := files.Decode(data, s.opts.Table.Encoding)
	if err != nil {
		return files.Named(s.path, err)
	}
	if s.opts.Table.Delimiter == "" && isLibSVM(text) {
		return files.Named(s.path, s.openLibSVM(text))
	}
	return s.openTable(text)
}

// load converts the rows that the options keep.
func (s *source) load() error {
	for _, step := range []func() error{
		s.checkFormat, s.readLabels, s.settleFeatures, s.chooseRows, s.convert, s.refuseLeaks, s.fillMeans,
	} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func (s *source) readLabels() error {
	switch {
	case s.opts.Task == Unlabelled:
		return nil
	case s.opts.LabelFile != "":
		return s.readLabelFile()
	case s.table != nil:
		return s.readLabelColumn()
	case s.classes.Rows() == 0:
		return fail.Suggest(fail.Invalid("%s holds no labels", s.path), "to name their file", "label-file")
	}
	s.labels = s.classes.Labels()
	return nil
}

func (s *source) convert() error {
	s.Rows = len(s.rows)
	if s.Rows > files.MaxValues/s.Features {
		return files.Named(s.path, tooManyValues(s.Rows, s.Features))
	}
	s.X = make([]float64, s.Rows*s.Features)
	for i, row := range s.rows {
		if err := s.read(row, s.Row(i)); err != nil {
			return err
		}
	}
	return nil
}

func tooManyValues(rows, features int) error {
	return fail.Invalid("%d rows of %d features are more than the limit of %d values",
		rows, features, files.MaxValues)
}

func missingValue(place string) error {
	return fail.Suggest(fail.Invalid("%s: missing value", place), "", "missing drop", "missing mean")
}

func (s *source) fillMeans() error {
	if s.opts.Missing != fillMean {
		return nil
	}
	means, known := make([]float64, s.Features), make([]float64, s.Features)
	for i, v := range s.X {
		if j := i % s.Features; !math.IsNaN(v) {
			known[j]++
			means[j] += v/known[j] - means[j]/known[j] // A sum could overflow.
		}
	}
	filled := 0
	for i, v := range s.X {
		if j := i % s.Features; math.IsNaN(v) {
			if known[j] == 0 {
				err := fail.Invalid("%s: feature %d has no values, so no mean", s.path, j+1)
				return fail.Suggest(err, "to leave its column out", "ignore")
			}
			s.X[i] = means[j]
			filled++
		}
	}
	s.noteCount("missing values replaced by the mean of their column", filled)
	return nil
}
