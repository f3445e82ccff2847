package table

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	// noName matches no name, and what pandas and R's readr put in place of none.
	noName = regexp.MustCompile(`^(?:|Unnamed: \d+(?:\.\d+)*|\.\.\.\d+)$`)
	// indexName matches what pandas and R call their names of rows, wherever the column has moved.
	indexName = regexp.MustCompile(`^(?:Unnamed: 0(?:\.\d+)*|\.\.\.1|__index_level_\d+__|[Rr]ow[._]?names?)$`)
	// resetName matches the names that pandas' reset_index gives, which a true feature may have too.
	resetName = regexp.MustCompile(`^(?:index|level_\d+)$`)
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
	kinds := make([]Kind, t.Width)
	leading, resetEnd := t.Names != nil, 0
	for col := range kinds {
		if leading && col >= resetEnd {
			resetEnd = t.resetIndexEnd(col)
		}
		switch unnamed := noName.MatchString(t.Name(col)); {
		case unnamed && t.AllMissing(col):
			kinds[col] = Empty
		case leading && unnamed, col < resetEnd, indexName.MatchString(t.Name(col)):
			kinds[col] = Index
		default:
			leading = false
		}
	}
	return kinds
}

// resetIndexEnd returns the end of the columns, from start on, that pandas' reset_index made: they have its
// names, the last holds whole numbers, and together they tell the rows apart. If there are none it returns start.
func (t *Table) resetIndexEnd(start int) int {
	end := start
	for end < t.Width && resetName.MatchString(t.Names[end]) {
		end++
	}
	if end == start {
		return start
	}
	seen := map[string]bool{}
	for _, row := range t.rows {
		key := strings.Join(row.cells[start:end], "\x00")
		if _, err := strconv.Atoi(row.cells[end-1]); err != nil || seen[key] {
			return start
		}
		seen[key] = true
	}
	return end
}

// ColumnsOf returns the columns of one kind.
func (t *Table) ColumnsOf(wanted Kind) []int {
	return where(t.Kinds(), func(kind Kind) bool { return kind == wanted })
}

// AllMissing reports whether a column has no value.
func (t *Table) AllMissing(col int) bool {
	return !slices.ContainsFunc(t.rows, func(r row) bool { return !isMissing(r.cells[col]) })
}
