package table

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/margincheck/margincheck/internal/fail"
)

// Columns are those of a table, or of a file such as an array, whose columns have only numbers.
type Columns struct {
	Path  string
	Width int
	Names []string // nil if the file has no header
}

// Find returns the column that a user chose for a parameter, by name or by number
// from 1. Names match as in [Columns.Named], and an exact match comes first.
func (c Columns) Find(param, ref string) (int, error) {
	ref = strings.TrimSpace(ref)
	if n, err := strconv.Atoi(ref); err == nil {
		if n < 1 || n > c.Width {
			return 0, fail.Param(param, ref, "%s has columns 1 to %d", c.Path, c.Width)
		}
		return n - 1, nil
	}
	if c.Names == nil {
		return 0, fail.Param(param, ref, "%s has no header; give a column's number, from 1 to %d", c.Path, c.Width)
	}
	cols := where(c.Names, func(name string) bool { return name == ref })
	if cols == nil {
		cols = c.Named(ref)
	}
	switch len(cols) {
	case 0:
		return 0, fail.Param(param, ref, "%s has no such column; it has %s", c.Path, List(c.Names))
	case 1:
		return cols[0], nil
	}
	return 0, fail.Param(param, ref, "columns %d and %d of %s both have this name; give a number",
		cols[0]+1, cols[1]+1, c.Path)
}

// Named returns the columns that have any of these names, without regard to
// letter case, spaces, hyphens and underscores.
func (c Columns) Named(names ...string) []int {
	wanted := map[string]bool{}
	for _, name := range names {
		wanted[FoldName(name)] = true
	}
	return where(c.Names, func(name string) bool { return wanted[FoldName(name)] })
}

// where returns the indices of the items that match, or nil.
func where[T any](items []T, matches func(T) bool) (indices []int) {
	for i, item := range items {
		if matches(item) {
			indices = append(indices, i)
		}
	}
	return indices
}

// FoldName returns the form in which the names of columns are compared.
func FoldName(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || r == '_' || r == '-' {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFC.String(name))
}

// Name returns the name of a column, or "" if the table has no header.
func (c Columns) Name(col int) string {
	if c.Names == nil {
		return ""
	}
	return c.Names[col]
}

// Describe names a column for a message: `column 3 ("score")`.
func (c Columns) Describe(col int) string {
	if c.Name(col) == "" {
		return fmt.Sprintf("column %d", col+1)
	}
	return fmt.Sprintf("column %d (%s)", col+1, Quote(c.Name(col)))
}

// Quote makes a file's text fit a one-line message.
func Quote(text string) string {
	quoted := fmt.Sprintf("%.40q", text)
	if len(text) > 40 && quoted != strconv.Quote(text) {
		quoted += "…"
	}
	return quoted
}

// List quotes the first dozen items for a message.
func List(items []string) string {
	var quoted []string
	for _, item := range items[:min(len(items), 12)] {
		quoted = append(quoted, Quote(item))
	}
	if more := len(items) - len(quoted); more > 0 {
		quoted = append(quoted, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(quoted, ", ")
}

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
