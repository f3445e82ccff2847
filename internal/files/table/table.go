// Package table reads delimited text as people and spreadsheets save it.
//
// [Read] works out the delimiter, the header and the decimal mark. Where the file leaves one of
// them open, it returns an error that names the line and suggests the option that settles it.
// Cells stay text until a caller asks for them, by [Table.Number], [Table.Labels] or [Table.Text].
package table

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/files"
)

// A Table has at least one row, and the same number of cells in each.
// Rows and columns count from 0 in calls, and from 1 in messages.
type Table struct {
	Columns
	Notes []string // what was left out, for the user to see

	rows  []row
	marks marks
	arff  bool
}

type row struct {
	cells []string
	line  int
}

// Read reads a file, gzipped or not. Every error of this package is bad input, and names the file or the option.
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

// Parse reads a table from text as [files.Decode] returns it.
func Parse(path string, text []byte, opts Options) (*Table, error) {
	opts, err := opts.canonical()
	if err != nil {
		return nil, err
	}
	t := &Table{Columns: Columns{Path: path}}
	if err := t.parse(string(text), opts); err != nil {
		return nil, files.Named(path, err)
	}
	t.marks = t.findMarks(opts.Decimal)
	return t, nil
}

// Rows returns the number of rows of data.
func (t *Table) Rows() int { return len(t.rows) }

// Line returns the line of the file on which a row starts.
func (t *Table) Line(row int) int { return t.rows[row].line }

// Text returns a cell without its quotes and outer spaces.
func (t *Table) Text(row, col int) string { return t.rows[row].cells[col] }

// Errorf returns an error about one cell, which names the file, line and column.
func (t *Table) Errorf(row, col int, format string, args ...any) error {
	return fail.Invalid("%s: line %d, %s: %w", t.Path, t.Line(row), t.Describe(col), fmt.Errorf(format, args...))
}

// TakeHeader makes the first of two or more rows the header.
func (t *Table) TakeHeader() { t.Names, t.rows = t.rows[0].cells, t.rows[1:] }

// sepLine matches the first line by which Excel states the delimiter.
var sepLine = regexp.MustCompile(`^"?(?i:sep)=([,;\t |:~^!&/@])[,;\t "]*\n`)

func (t *Table) parse(text string, opts Options) error {
	body := splitter{text: text, delimiter: opts.Delimiter, noComments: opts.Comments == "no"}
	if sep := sepLine.FindStringSubmatch(text); sep != nil {
		body.delimiter = cmp.Or(body.delimiter, sep[1])
		body.nextLine()
	}
	for body.skipped < opts.Skip && body.text != "" {
		body.nextLine()
	}
	if arffStart.MatchString(body.text) {
		return t.parseARFF(body)
	}
	if body.delimiter == "" {
		body.delimiter = findDelimiter(body)
	}
	s := newSample(body)
	header, first, err := s.findHeader(opts.Header)
	if err != nil {
		return err
	}
	if first >= len(s.records) {
		return noRows(body)
	}
	t.Width = s.width
	titles := s.records[:first]
	if header != noHeader {
		if t.Names, err = s.names(s.records[header]); err != nil {
			return err
		}
		t.Width, titles = len(t.Names), s.records[:header]
	}
	if len(titles) > 0 {
		t.noteSkipped(len(titles), "line", "above the table", titles[0].line)
	}
	// The body starts below any title, header and units, so that it has the comments above the first row.
	for first > 0 && body.skipped < s.records[first-1].lastLine {
		body.nextLine()
	}
	return t.readRows(body, s, opts)
}

func (t *Table) readRows(body splitter, s sample, opts Options) error {
	lines := 0
	for line := range strings.Lines(body.text) {
		if len(line) >= t.Width { // A shorter line cannot be a row.
			lines++
		}
	}
	if lines > files.MaxValues/t.Width {
		return fail.Invalid("%d rows of %d columns are more than the limit of %d values",
			lines, t.Width, files.MaxValues)
	}
	t.rows = make([]row, 0, lines)
	var comments, headers []int
	var above record
	// A repeated header shows where files were joined. But a row may equal a header of numbers, such as 0,1,2.
	names := record{cells: t.Names}
	mayRepeat := len(names.numbers()) < t.Width || t.Width > 1 && s.unlikeRows(names)
	for r := range body.records {
		switch {
		case r.comment && opts.Comments == "" && s.mayBeRow(r):
			err := fail.Invalid("line %d starts as a comment does, but has the cells of a row", r.line)
			return fail.Suggest(err, "", "comments yes", "comments no")
		case r.comment && len(t.rows) == 0:
			above = r
		case r.comment:
			comments = append(comments, r.line)
		case r.err != nil:
			return r.err
		case len(r.cells) < t.Width || r.filled() > t.Width:
			return misfit("line %d has %s, but the table has %d", r.line, count(len(r.cells), "column"), t.Width)
		case mayRepeat && slices.Equal(r.cells[:t.Width], t.Names):
			headers = append(headers, r.line)
		default:
			if t.Names == nil && opts.Header == "" && above.line == r.line-1 {
				t.Names = s.namesInComment(above.text, body.delimiter)
			}
			t.rows = append(t.rows, row{r.cells[:t.Width], r.line})
		}
	}
	if comments != nil {
		t.noteSkipped(len(comments), "comment", "among the rows", comments[0])
	}
	if headers != nil {
		t.noteSkipped(len(headers), "repeated header", "among the rows", headers[0])
	}
	if len(t.rows) == 0 {
		return noRows(body)
	}
	return nil
}

func (t *Table) noteSkipped(n int, noun, where string, line int) {
	t.Notes = append(t.Notes, fmt.Sprintf("skipped %s %s, from line %d", count(n, noun), where, line))
}

func noRows(body splitter) error {
	err := fail.Invalid("no rows of data")
	if !body.noComments && strings.Contains(body.text, "\n#") {
		return fail.Suggest(err, "if the rows start with #", "comments no")
	}
	return err
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
