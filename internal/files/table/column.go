package table

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/margincheck/margincheck/internal/fail"
)

// Find returns the column that a user chose for a parameter, by name or by number
// from 1. Names match as in [Table.Named], and an exact match comes first.
func (t *Table) Find(param, ref string) (int, error) {
	ref = strings.TrimSpace(ref)
	if n, err := strconv.Atoi(ref); err == nil {
		if n < 1 || n > t.width {
			return 0, fail.Param(param, ref, "%s has columns 1 to %d", t.Path, t.width)
		}
		return n - 1, nil
	}
	if t.Names == nil {
		return 0, fail.Param(param, ref, "%s has no header; give a column's number, from 1 to %d", t.Path, t.width)
	}
	var cols []int
	for col, name := range t.Names {
		if name == ref {
			cols = append(cols, col)
		}
	}
	if cols == nil {
		cols = t.Named(ref)
	}
	switch len(cols) {
	case 0:
		return 0, fail.Param(param, ref, "%s has no such column; it has %s", t.Path, List(t.Names))
	case 1:
		return cols[0], nil
	}
	return 0, fail.Param(param, ref, "columns %d and %d of %s both have this name; give a number",
		cols[0]+1, cols[1]+1, t.Path)
}

// Named returns the columns that have any of these names, without regard to
// letter case, spaces, hyphens and underscores.
func (t *Table) Named(names ...string) []int {
	wanted := map[string]bool{}
	for _, name := range names {
		wanted[FoldName(name)] = true
	}
	var cols []int
	for col, name := range t.Names {
		if wanted[FoldName(name)] {
			cols = append(cols, col)
		}
	}
	return cols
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
func (t *Table) Name(col int) string {
	if t.Names == nil {
		return ""
	}
	return t.Names[col]
}

// Describe names a column for a message: `column 3 ("score")`.
func (t *Table) Describe(col int) string { return Describe(col, t.Name(col)) }

// Describe is [Table.Describe] for a column of any file. Its name may be empty.
func Describe(col int, name string) string {
	if name == "" {
		return fmt.Sprintf("column %d", col+1)
	}
	return fmt.Sprintf("column %d (%s)", col+1, Quote(name))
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
