package dataset

import (
	"bytes"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/files"
	"github.com/margincheck/margincheck/internal/files/table"
)

// attachLabels makes sure that a source has labels, if the task needs them.
func (s *source) attachLabels(path string, opts Options) error {
	if opts.LabelFile == "" {
		if s.labels == nil && opts.Task != Unlabelled {
			return fail.Suggest(fail.Invalid("%s holds no labels", path), "to name their file", "label-file")
		}
		return nil
	}
	labels, err := readLabelFile(opts.LabelFile, s.rows)
	if err != nil {
		return err
	}
	if len(labels.Class) != s.rows {
		return fail.Param("label-file", opts.LabelFile, "has %d labels, but %s has %d rows", len(labels.Class), path, s.rows)
	}
	s.labels = &labels
	return nil
}

func readLabelFile(path string, rows int) (table.Labels, error) {
	data, err := files.Read(path)
	if err != nil {
		return table.Labels{}, files.Named(path, err)
	}
	if !bytes.HasPrefix(data, npyMagic) && !isIDX(data) {
		return textLabels(path, data, rows)
	}
	var c table.Classifier
	a, err := parseArray(data)
	if err == nil {
		err = a.addLabels(&c)
	}
	if err != nil {
		return table.Labels{}, files.Named(path, err)
	}
	return c.Labels(), nil
}

// textLabels reads a table of one column, or one with a column named as a label.
func textLabels(path string, data []byte, rows int) (table.Labels, error) {
	t, err := table.Parse(path, bytes.Clone(data), table.Options{})
	// In a column of words, only its name tells a header from a label.
	if err == nil && t.Names == nil && t.Rows() == rows+1 && isLabelName(t.Text(0, t.Columns()-1)) {
		t, err = table.Parse(path, data, table.Options{Header: "yes"})
	}
	if err != nil {
		return table.Labels{}, err
	}
	if t.Columns() == 1 {
		return t.Labels(0)
	}
	if cols := namedLabels(t); len(cols) == 1 {
		return t.Labels(cols[0])
	}
	return table.Labels{}, fail.Param("label-file", path, "has %d columns; it must have one, or a column named label", t.Columns())
}
