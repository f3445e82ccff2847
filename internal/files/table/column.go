package table

import (
	"fmt"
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
