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

func (s *source) openNPZ(data []byte) error {
	members, err := listMembers(data)
	if err != nil {
		return err
	}
	parts, err := findParts(members, s.opts.oneSplit())
	if err != nil {
		return err
	}
	s.Format = "npz"
	s.noteUnread(members, parts)
	var arrays []*array
	var read []string
	budget := uint64(files.MaxBytes)
	for _, part := range parts {
		data, err := unpack(part.features, &budget)
		if err != nil {
			return err
		}
		x, err := parseArray(data)
		if err == nil {
			err = x.checkFeatures()
		}
		if err != nil {
			return files.Named(part.features.Name, err)
		}
		x.name = s.path + ": " + part.features.Name
		arrays, read = append(arrays, x), append(read, part.split)
		if x.width != arrays[0].width {
			err := fail.Invalid("%s has %d features, but %s has %d",
				part.features.Name, x.width, parts[0].features.Name, arrays[0].width)
			return fail.Suggest(err, "to choose one", "split")
		}
		if s.opts.Task != Unlabelled && s.opts.LabelFile == "" {
			if err := part.addLabels(&s.classes, x.rows, &budget); err != nil {
				return err
			}
		}
	}
	s.noteJoined(read)
	return s.joinArrays(arrays)
}

func (p npzPart) addLabels(classes *table.Classifier, rows int, budget *uint64) error {
	if p.labels == nil {
		err := fail.Invalid("%s has no array of labels (y or labels) beside it", p.features.Name)
		return fail.Suggest(err, "", "label-file", "split")
	}
	data, err := unpack(p.labels, budget)
	if err != nil {
		return err
	}
	before := classes.Rows()
	if err := addLabels(classes, data); err != nil {
		return files.Named(p.labels.Name, err)
	}
	if n := classes.Rows() - before; n != rows {
		return fail.Invalid("%s has %d labels, but %s has %d rows", p.labels.Name, n, p.features.Name, rows)
	}
	return nil
}

// unpack relies on the zip reader to hold an array to its stated size and checksum.
func unpack(f *zip.File, budget *uint64) (data []byte, _ error) {
	if f.UncompressedSize64 > *budget {
		return nil, fail.Invalid("%s: the arrays unpack to more than the limit of %d MiB", f.Name, files.MaxBytes>>20)
	}
	*budget -= f.UncompressedSize64
	r, err := f.Open()
	if err == nil {
		defer r.Close()
		data, err = io.ReadAll(r)
	}
	if err != nil {
		return nil, fail.Invalid("%s is damaged (%v)", f.Name, err)
	}
	return data, nil
}
