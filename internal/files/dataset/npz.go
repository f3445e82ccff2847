package dataset

import (
	"archive/zip"
	"bytes"
	"io"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/files"
	"github.com/margincheck/margincheck/internal/files/table"
)

func isZip(data []byte) bool {
	return bytes.HasPrefix(data, []byte("PK\x03\x04")) || bytes.HasPrefix(data, []byte("PK\x05\x06"))
}

func openNPZ(path string, data []byte, opts Options) (*source, error) {
	members, err := listMembers(data)
	if err != nil {
		return nil, err
	}
	parts, err := findParts(members, opts.oneSplit())
	if err != nil {
		return nil, err
	}
	s := &source{format: "npz"}
	s.noteUnread(members, parts, opts)
	var arrays []*array
	classes := table.Classifier{MatchCase: opts.matchesCase()}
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
			err := fail.Invalid("%s has %d features, but %s has %d",
				part.features.Name, x.width(), parts[0].features.Name, s.features)
			return nil, fail.Suggest(err, "to choose one", "split")
		}
		arrays, read = append(arrays, x), append(read, part.split)
		s.rows, s.features = s.rows+x.rows(), x.width()
		if opts.Task != Unlabelled && opts.LabelFile == "" {
			if err := part.addLabels(&classes, x.rows(), &budget); err != nil {
				return nil, err
			}
		}
	}
	s.noteJoined(read, opts)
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
		err := fail.Invalid("%s has no array of labels (y or labels) beside it", p.features.Name)
		return fail.Suggest(err, "", "label-file", "split")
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
