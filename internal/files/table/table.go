// Package table reads delimited text as people and spreadsheets save it.
//
// [Read] works out the encoding, the delimiter, the header and the decimal
// mark. Where the file leaves one of them open, it returns an error that names
// the line and suggests the option that settles it. Cells stay text until a caller asks
// for them, by [Table.Number], [Table.Labels] or [Table.Text].
package table

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/files"
)

// A Table has at least one row, and the same number of cells in each.
// Rows and columns count from 0 in calls, and from 1 in messages.
type Table struct {
	Path  string
	Names []string // nil if the file has no header
	Notes []string // what was left out, for the user to see

	width int
	text  []byte   // all cells, end to end
	ends  []uint32 // cell i is text[ends[i]:ends[i+1]]
	lines []uint32
	marks marks
}

// Read reads a file, gzipped or not. Every error of this package is bad input,
// and names the file or the option.
func Read(path string, opts Options) (*Table, error) {
	data, err := files.Read(path)
	if err == nil {
		data, err = files.Decode(data, opts.Encoding)
	}
	if err != nil {
		return nil, files.Named(path, err)
	}
	return Parse(path, data, opts)
}

// Parse reads a table from data, which it overwrites and keeps.
func Parse(path string, data []byte, opts Options) (*Table, error) {
	set, err := opts.settings()
	if err != nil {
		return nil, err
	}
	t := &Table{Path: path}
	if err := t.parse(data, set); err != nil {
		return nil, files.Named(path, err)
	}
	return t, nil
}

// Rows returns the number of rows of data.
func (t *Table) Rows() int { return len(t.lines) }

// Columns returns the number of columns.
func (t *Table) Columns() int { return t.width }

// Line returns the line of the file on which a row starts.
func (t *Table) Line(row int) int { return int(t.lines[row]) }

// Text returns a cell without its quotes and outer spaces.
func (t *Table) Text(row, col int) string { return string(t.cell(row, col)) }

func (t *Table) cell(row, col int) []byte {
	i := row*t.width + col
	return t.text[t.ends[i]:t.ends[i+1]]
}

// Errorf returns an error about one cell, which names the file, line and column.
func (t *Table) Errorf(row, col int, format string, args ...any) error {
	return fail.Invalid("%s: line %d, %s: %w", t.Path, t.Line(row), t.Describe(col), fmt.Errorf(format, args...))
}

func (t *Table) parse(data []byte, set settings) error {
	data, err := files.Text(data)
	if err != nil {
		return err
	}
	lay, err := detectLayout(data, set)
	if err != nil {
		return err
	}
	t.Names, t.Notes, t.width = lay.names, lay.notes, lay.width
	if err := t.fill(lay.body); err != nil {
		return err
	}
	t.marks = set.marks
	if !t.marks.stated {
		t.marks = t.detectMarks()
	}
	return nil
}

// fill packs the cells over the text that the scanner has already passed, so
// that a table costs its file's size, and four bytes a cell and a row.
func (t *Table) fill(s scanner) error {
	// Blank lines are not rows; a row has a byte for each of its cells.
	rows := 0
	for line := range bytes.Lines(s.rest) {
		if len(line) >= t.width {
			rows++
		}
	}
	if rows > files.MaxValues/t.width {
		return fail.Invalid("%d rows of %d columns are more than the limit of %d values", rows, t.width, files.MaxValues)
	}
	t.text = s.rest[:0]
	t.ends = make([]uint32, 1, rows*t.width+1)
	t.lines = make([]uint32, 0, rows)
	var comments, headers passedOver
	for s.next() {
		if s.comment {
			comments.add(s.start)
			continue
		}
		if len(s.cells) < t.width || filledWidth(s.cells) > t.width {
			return misfit("line %d has %s, but the table has %d", s.start, count(len(s.cells), "column"), t.width)
		}
		cells := s.cells[:t.width]
		if t.repeatsHeader(cells) {
			headers.add(s.start)
			continue
		}
		for _, c := range cells {
			t.text = append(t.text, c...)
			t.ends = append(t.ends, uint32(len(t.text)))
		}
		t.lines = append(t.lines, uint32(s.start))
	}
	t.Notes = slices.Concat(t.Notes, comments.note("comment"), headers.note("repeated header"))
	if s.err == nil && t.Rows() == 0 {
		return errNoRows()
	}
	return s.err
}

// repeatsHeader spots where files were joined. One number is no sign of that, as pandas names a lone column 0.
func (t *Table) repeatsHeader(cells [][]byte) bool {
	return slices.EqualFunc(cells, t.Names, func(c []byte, name string) bool { return string(c) == name }) &&
		(t.width > 1 || !looksNumeric(cells[0]))
}

// passedOver counts lines of one sort that are not rows.
type passedOver struct{ lines, first int }

func (p *passedOver) add(line int) { p.lines, p.first = p.lines+1, cmp.Or(p.first, line) }

func (p passedOver) note(noun string) []string {
	if p.lines == 0 {
		return nil
	}
	return []string{fmt.Sprintf("skipped %s among the rows, from line %d", count(p.lines, noun), p.first)}
}

func errNoRows() error { return fail.Invalid("no rows of data") }

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
