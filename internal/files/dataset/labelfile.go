package dataset

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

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
	labels, err := s.readLabelFile(opts.LabelFile, opts.Table)
	if err != nil {
		return err
	}
	if n := len(labels.Class); n != s.rows {
		err := fail.Param("label-file", opts.LabelFile, "has %d labels, but %s has %d rows", n, path, s.rows)
		switch {
		case n != s.rows+1 || labels.FirstLine == nil:
			return err
		case s.format == "table" && s.names == nil: // The option would cost this table a row.
			return fmt.Errorf("%w; if the first label is a header, remove it", err)
		}
		return fail.Suggest(err, "if the first label is a header", "header yes")
	}
	s.labels = &labels
	return nil
}

func (s *source) readLabelFile(path string, opts table.Options) (table.Labels, error) {
	data, err := files.Read(path)
	if err != nil {
		return table.Labels{}, files.Named(path, err)
	}
	if !bytes.HasPrefix(data, npyMagic) && !isIDX(data) {
		return s.textLabels(path, data, opts.StatesHeader())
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

// textLabels reads a table with one column of data, or with a column named as a label.
func (s *source) textLabels(path string, data []byte, headerStated bool) (table.Labels, error) {
	t, err := table.Parse(path, bytes.Clone(data), table.Options{})
	if err == nil && t.Rows() == s.rows+1 && (headerStated || startsWithName(t)) {
		if t, err = table.Parse(path, data, table.Options{Header: "yes"}); err == nil && namedLabels(t) == nil {
			s.note("the first line of %s is taken as a header", path)
		}
	}
	if err != nil {
		return table.Labels{}, table.WithoutOptions(err)
	}
	cols := t.DataColumns()
	if named := namedLabels(t); len(named) == 1 {
		cols = named
	} else if len(cols) == 2 && countsRows(t, cols[0]) {
		cols = cols[1:]
	}
	if len(cols) != 1 {
		return table.Labels{}, fail.Param("label-file", path, "has %d columns; it must have one beside any index, or a column named label", t.Columns())
	}
	labels, err := t.Labels(cols[0])
	return labels, table.WithoutOptions(err)
}

// startsWithName reports whether the first row cannot be a label's: it starts with
// the empty cell above an index, or ends with a word, or pandas' 0, that no other row has.
func startsWithName(t *table.Table) bool {
	last := t.Columns() - 1
	if t.Text(0, 0) == "" {
		return true
	}
	if _, err := t.Number(0, last); !errors.Is(err, table.ErrNotNumber) && t.Text(0, last) != "0" {
		return false
	}
	for row := 1; row < t.Rows(); row++ {
		if strings.EqualFold(t.Text(row, last), t.Text(0, last)) {
			return false
		}
	}
	return true
}
