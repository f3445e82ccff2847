package table

import (
	"regexp"
	"strconv"
)

var (
	// noName matches no name, and what pandas and R's readr put in place of none.
	noName = regexp.MustCompile(`^(?:|Unnamed: \d+(?:\.\d+)*|\.\.\.\d+)$`)
	// indexName matches what pandas and R call their names of rows, wherever the column has moved.
	indexName = regexp.MustCompile(`^(?:Unnamed: 0(?:\.\d+)*|\.\.\.1|__index_level_\d+__|[Rr]ow[._]?names?)$`)
)

// A Kind says whether a column holds data, or was added by the program that saved the table.
type Kind int

// The kinds of column.
const (
	Data  Kind = iota
	Index      // the names or numbers of the rows
	Empty      // no name, and no values
)

// Kinds returns the kind of each column.
func (t *Table) Kinds() []Kind {
	kinds := make([]Kind, t.width)
	leading := t.Names != nil
	for col := range kinds {
		name := t.Name(col)
		switch unnamed := noName.MatchString(name); {
		case unnamed && t.AllMissing(col):
			kinds[col] = Empty
		case leading && (unnamed || (name == "index" || name == "level_0") && t.IsSerial(col)), indexName.MatchString(name):
			kinds[col] = Index
		default:
			leading = false
		}
	}
	return kinds
}

// DataColumns returns the columns of the kind [Data].
func (t *Table) DataColumns() (cols []int) {
	for col, kind := range t.Kinds() {
		if kind == Data {
			cols = append(cols, col)
		}
	}
	return cols
}

// AllMissing reports whether a column has no value.
func (t *Table) AllMissing(col int) bool {
	for row := range t.Rows() {
		if !t.Missing(row, col) {
			return false
		}
	}
	return true
}

// IsSerial reports whether a column starts with whole numbers that all differ.
func (t *Table) IsSerial(col int) bool {
	seen := map[int]bool{}
	for row := range min(t.Rows(), 1000) {
		n, err := strconv.Atoi(t.Text(row, col))
		if err != nil || seen[n] {
			return false
		}
		seen[n] = true
	}
	return true
}
