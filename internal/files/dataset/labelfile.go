package dataset

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/files"
	"github.com/margincheck/margincheck/internal/files/table"
)

// readLabelFile reads one label for each row.
func (s *source) readLabelFile() error {
	path := s.opts.LabelFile
	data, err := files.Read(path)
	switch {
	case err != nil:
		return files.Named(path, err)
	case s.opts.Match == byIndex && (isArray(data) || s.table == nil):
		return fail.Param("match", byIndex, "needs the features and the labels in tables, since an array has no index")
	case isArray(data):
		err = files.Named(path, addLabels(&s.classes, data))
		s.labels = s.classes.Labels()
	default:
		err = s.readLabelTable(data)
	}
	n := len(s.labels.Class)
	if err != nil || n == s.Rows {
		return err
	}
	err = fail.Param("label-file", path, "has %d labels, but %s has %d rows", n, s.path, s.Rows)
	switch {
	case n < s.Rows || isArray(data):
		return err
	case n > s.Rows+1:
		return fmt.Errorf("%w; if there are titles above the labels, remove them", err)
	case s.table != nil && s.table.Names == nil: // The option would also make its first row a header.
		return fmt.Errorf("%w; if the first label is a header, remove it", err)
	}
	return fail.Suggest(err, "if the first label is a header", "header yes")
}

// readLabelTable reads a table with one column of data, or with a column named as a label.
func (s *source) readLabelTable(data []byte) error {
	text, err := files.Decode(data, s.opts.Table.Encoding)
	if err != nil {
		return files.Named(s.opts.LabelFile, err)
	}
	t, err := table.Parse(s.opts.LabelFile, text, table.Options{Comments: s.opts.Table.Comments})
	if err != nil {
		return table.WithoutOptions(err)
	}
	unnamed := t.Names == nil || text[0] == '#' // A comment of one word passes for the name of one column.
	isOurs := func(name string) bool { return name != "" && indexOfName(s.header.Names, name) >= 0 }
	namesColumns := s.opts.Table.StatesHeader() || t.Width > 1 && isOurs(t.Text(0, 0)) || startsWithName(t)
	if unnamed && t.Rows() == s.Rows+1 && namesColumns {
		t.TakeHeader()
		if namedLabels(t) == nil {
			s.note("the first line of %s is taken as a header", t.Path)
		}
	}
	cols, index := t.ColumnsOf(table.Data), t.ColumnsOf(table.Index)
	if named := namedLabels(t); len(named) == 1 {
		cols = named
	} else if len(cols) == 2 && (countsRows(t, cols[:1]) || isOurs(t.Name(cols[0]))) {
		index, cols = cols[:1], cols[1:]
	}
	if len(cols) != 1 {
		return fail.Param("label-file", t.Path,
			"has %d columns; it must have one beside any index, or a column named label", t.Width)
	}
	s.labels, err = t.Labels(cols[0], s.opts.matchesCase())
	if err != nil || s.table == nil || s.opts.Match == byPosition {
		return table.WithoutOptions(err)
	}
	return s.matchRows(t, cols[0], index)
}

// matchRows compares the names that the two tables give their rows: a column that both have, or else their indexes.
// If these differ, only the user knows whether the rows were reordered or renamed.
func (s *source) matchRows(t *table.Table, label int, theirs []int) error {
	ours := s.table.ColumnsOf(table.Index)
	for _, col := range t.ColumnsOf(table.Data) {
		if shared := indexOfName(s.header.Names, t.Name(col)); col != label && t.Name(col) != "" && shared >= 0 {
			ours, theirs = []int{shared}, []int{col}
			break
		}
	}
	if ours == nil || theirs == nil {
		if s.opts.Match == byIndex {
			return fail.Param("match", s.opts.Match, "%s and %s share no index or column", s.path, t.Path)
		}
		return nil
	}
	ourKeys, theirKeys := rowKeys(s.table, ours), rowKeys(t, theirs)
	// R counts rows from 1, and pandas from 0.
	counted := func(t *table.Table, cols []int) bool {
		return countsRows(t, cols) && (t.Text(0, cols[0]) == "0" || t.Text(0, cols[0]) == "1")
	}
	if slices.Equal(ourKeys, theirKeys) || s.opts.Match == "" && counted(s.table, ours) && counted(t, theirs) {
		return nil
	}
	if s.opts.Match == "" {
		err := fail.Invalid("%s of %s and %s of %s do not name the same rows in the same order",
			s.table.Describe(ours[0]), s.path, t.Describe(theirs[0]), t.Path)
		return fail.Suggest(err, "to say which label goes with which row", "match index", "match position")
	}
	classOf := map[string]int{}
	for row, key := range theirKeys {
		if class, seen := classOf[key]; seen && class != s.labels.Class[row] {
			return t.Errorf(row, theirs[0], "%s has two labels, so rows cannot be matched by index", table.Quote(key))
		}
		classOf[key] = s.labels.Class[row]
	}
	s.labels.Class = nil
	for row, key := range ourKeys {
		class, ok := classOf[key]
		if !ok {
			return s.table.Errorf(row, ours[0], "%s has no label for %s", t.Path, table.Quote(key))
		}
		s.labels.Class = append(s.labels.Class, class)
	}
	return nil
}

// rowKeys joins the cells of these columns, for each row. pandas may write the index 7 as 7.0.
func rowKeys(t *table.Table, cols []int) []string {
	keys := make([]string, t.Rows())
	for row := range keys {
		var cells []string
		for _, col := range cols {
			cells = append(cells, strings.TrimSuffix(t.Text(row, col), ".0"))
		}
		keys[row] = strings.Join(cells, ", ")
	}
	return keys
}

// countsRows reports whether the columns rise by 1 from each row to the next.
func countsRows(t *table.Table, cols []int) bool {
	for _, col := range cols {
		start, _ := t.Number(0, col)
		for row := range t.Rows() {
			if v, err := t.Number(row, col); err != nil || v != start+float64(row) {
				return false
			}
		}
	}
	return true
}

// startsWithName reports whether the first row cannot be a label's: it starts with
// the empty cell above an index, or ends with a word, or pandas' 0, that no other row has.
func startsWithName(t *table.Table) bool {
	last := t.Width - 1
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
