package dataset

import (
	"archive/zip"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/files"
	"github.com/margincheck/margincheck/internal/files/table"
)

// Keys of an npz file, in lower case. A split's name goes before or after, as
// in train_images and x_train.
var (
	featureKeys = []string{"x", "images", "features", "data", "arr_0"}
	labelKeys   = []string{"y", "labels", "label", "target", "targets", "arr_1"}
	splits      = []string{"train", "val", "test"}
)

// An npzPart is the whole data set, or one split of it.
type npzPart struct {
	split            string
	features, labels *zip.File // labels may be nil
}

func isZip(data []byte) bool {
	return bytes.HasPrefix(data, []byte("PK\x03\x04")) || bytes.HasPrefix(data, []byte("PK\x05\x06"))
}

func openNPZ(path string, data []byte, opts Options) (*source, error) {
	parts, err := findParts(data, opts)
	if err != nil {
		return nil, err
	}
	s := &source{format: "npz"}
	var arrays []*array
	var classes table.Classifier
	var read []string
	budget := int64(files.MaxBytes)
	for _, part := range parts {
		x, err := readMember(part.features, &budget)
		if err != nil {
			return nil, err
		}
		if err := x.checkFeatures(); err != nil {
			return nil, files.Named(part.features.Name, err)
		}
		if len(arrays) > 0 && x.width() != s.features {
			return nil, fail.Suggest(fail.Invalid("%s has %d features, but %s has %d", part.features.Name, x.width(), parts[0].features.Name, s.features), "to choose one", "split")
		}
		arrays, read = append(arrays, x), append(read, part.split)
		s.rows, s.features = s.rows+x.rows(), x.width()
		if opts.Task != Unlabelled && opts.LabelFile == "" {
			if err := part.addLabels(&classes, x.rows(), &budget); err != nil {
				return nil, err
			}
		}
	}
	if len(parts) > 1 && opts.Split == "" {
		s.notes = []error{fail.Suggest(fmt.Errorf("joined the splits %s", strings.Join(read, ", ")), "to read one", "split")}
	}
	s.labels = new(classes.Labels())
	s.read = func(row int, dst []float64) error {
		i := 0
		for ; row >= arrays[i].rows(); i++ {
			row -= arrays[i].rows()
		}
		if err := arrays[i].readRow(row, dst, nil, opts); err != nil {
			return files.Named(path+": "+parts[i].features.Name, err)
		}
		return nil
	}
	return s, nil
}

func (p npzPart) addLabels(classes *table.Classifier, rows int, budget *int64) error {
	if p.labels == nil {
		return fail.Suggest(fail.Invalid("%s has no array of labels (y or labels) beside it", p.features.Name), "", "label-file", "split")
	}
	y, err := readMember(p.labels, budget)
	if err != nil {
		return err
	}
	before := classes.Rows()
	if err := y.addLabels(classes); err != nil {
		return files.Named(p.labels.Name, err)
	}
	if n := classes.Rows() - before; n != rows {
		return fail.Invalid("%s has %d labels, but %s has %d rows", p.labels.Name, n, p.features.Name, rows)
	}
	return nil
}

func findParts(data []byte, opts Options) ([]npzPart, error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, fail.Invalid("damaged or incomplete npz or zip file (%v)", err)
	}
	var keys []string
	for _, f := range archive.File {
		if key, ok := strings.CutSuffix(f.Name, ".npy"); ok {
			keys = append(keys, key)
		}
	}
	if keys == nil {
		return nil, fail.Invalid("a zip archive with no NumPy arrays; unpack it or, if it is a workbook, save the table as CSV")
	}
	var parts []npzPart
	for _, split := range append([]string{""}, splits...) {
		if opts.Split != "" && opts.Split != "all" && opts.Split != split {
			continue
		}
		x, errX := member(archive, featureKeys, split)
		y, errY := member(archive, labelKeys, split)
		if err := cmp.Or(errX, errY); err != nil {
			return nil, err
		}
		if x != nil {
			parts = append(parts, npzPart{split, x, y})
			if split == "" {
				break // The whole set would repeat the rows of its splits.
			}
		}
	}
	switch {
	case parts != nil:
		return parts, nil
	case opts.Split != "":
		return nil, fail.Param("split", opts.Split, "no such split (train, val, test or all) among the arrays %s", table.List(keys))
	}
	return nil, fail.Invalid("the arrays are %s; expected X and y, or train_images and train_labels", table.List(keys))
}

// member returns the array that has one of these keys, or nil.
func member(archive *zip.Reader, keys []string, split string) (found *zip.File, _ error) {
	for _, f := range archive.File {
		name := strings.TrimSuffix(strings.ToLower(f.Name), ".npy")
		name = strings.NewReplacer("validation", "val", "valid", "val").Replace(name)
		if !slices.ContainsFunc(keys, func(key string) bool {
			return split == "" && name == key || name == split+"_"+key || name == key+"_"+split
		}) {
			continue
		}
		if found != nil {
			return nil, fail.Invalid("%s and %s could play the same part; save the file with only one of them", found.Name, f.Name)
		}
		found = f
	}
	return found, nil
}

// readMember relies on the zip reader to hold an array to its stated size and checksum.
func readMember(f *zip.File, budget *int64) (*array, error) {
	if f.UncompressedSize64 > uint64(*budget) {
		return nil, fail.Invalid("%s: the arrays unpack to more than the limit of %d MiB", f.Name, files.MaxBytes>>20)
	}
	*budget -= int64(f.UncompressedSize64)
	var data []byte
	r, err := f.Open()
	if err == nil {
		defer r.Close()
		data, err = io.ReadAll(r)
	}
	if err != nil {
		return nil, fail.Invalid("%s is damaged (%v)", f.Name, err)
	}
	a, err := parseArray(data)
	if err != nil {
		return nil, files.Named(f.Name, err)
	}
	return a, nil
}
