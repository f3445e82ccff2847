package table

import (
	"bufio"
	"encoding/csv"
	"errors"
	"regexp"
	"strings"

	"github.com/margincheck/margincheck/internal/fail"
)

// MaxColumns is the limit on the width of a table.
const MaxColumns = 1 << 20

// blanks is the delimiter that stands for any run of spaces and tabs.
const blanks = " "

// A record is a line that is not blank, or several lines if a quoted cell spans them.
type record struct {
	cells          []string // without quotes and outer spaces
	text           string   // the first line
	line, lastLine int
	comment        bool
	err            error // why the line cannot be split; it is then one cell, and may still be a title
}

// filled counts the cells up to the last that is not empty.
func (r record) filled() int {
	n := len(r.cells)
	for n > 0 && r.cells[n-1] == "" {
		n--
	}
	return n
}

// A splitter cuts text into records.
type splitter struct {
	text       string
	skipped    int // lines of the file above text
	delimiter  string
	noComments bool
}

func (s *splitter) nextLine() (line string) {
	line, s.text, _ = strings.Cut(s.text, "\n")
	s.skipped++
	return line
}

// records yields the records that are not blank, comments included.
func (s splitter) records(yield func(record) bool) {
	if s.delimiter == blanks {
		s.text = strings.ReplaceAll(s.text, "\t", " ")
	}
	buffer := bufio.NewReader(nil)
	for s.text != "" {
		rest := s.text
		r := record{text: s.nextLine()}
		r.line, r.comment = s.skipped, !s.noComments && isComment(r.text)
		switch {
		case strings.Count(r.text, s.delimiter) >= MaxColumns:
			r.err = fail.Invalid("line %d has more than the limit of %d columns", r.line, MaxColumns)
		case !r.comment && strings.Contains(r.text, `"`):
			r.cells, r.err = s.quoted(rest, r, buffer)
		case s.delimiter == blanks:
			r.cells = strings.Fields(r.text)
		default:
			r.cells = strings.Split(r.text, s.delimiter)
		}
		r.lastLine = s.skipped
		if r.err != nil {
			r.cells = []string{r.text}
		}
		for i, cell := range r.cells {
			r.cells[i] = strings.TrimSpace(cell)
		}
		if s.delimiter == blanks {
			r.cells = r.cells[:r.filled()]
		}
		if r.filled() > 0 && !yield(r) {
			return
		}
	}
}

// paddedQuote matches the spaces between a quote and a delimiter, which encoding/csv refuses.
var paddedQuote = regexp.MustCompile(`(^|\t) +(")|(") +([,;\t|:~^!&/@]|$)`)

// quoted reads the record r, which has quotes, from the start of text, and moves past any further lines of it.
func (s *splitter) quoted(text string, r record, buffer *bufio.Reader) ([]string, error) {
	read := func(text string, lazy bool) ([]string, int64, error) {
		buffer.Reset(strings.NewReader(text))
		reader := csv.NewReader(buffer)
		reader.Comma, reader.TrimLeadingSpace, reader.LazyQuotes = rune(s.delimiter[0]), s.delimiter != "\t", lazy
		cells, err := reader.Read()
		return cells, reader.InputOffset(), err
	}
	cells, end, err := read(text, false)
	if err == nil {
		for len(s.text) > len(text[end:]) {
			s.nextLine()
		}
		return cells, nil
	}
	// Lazy quoting admits 5" as a cell. It gets one line only, since it would swallow the rows after an open quote.
	cells, _, err = read(paddedQuote.ReplaceAllString(r.text, "$1$2$3$4"), errors.Is(err, csv.ErrBareQuote))
	if err != nil {
		return nil, misfit("line %d: a quote is never closed, or text follows it", r.line)
	}
	return cells, nil
}

// errorValue matches a spreadsheet's error value, which starts with # but is a cell.
var errorValue = regexp.MustCompile(`^#(?:N/?A|NV|DIV/0!|VALUE!|REF!|NUM!|NULL!)`)

// isComment takes a % only if it stands alone, since %fat is a name.
func isComment(line string) bool {
	line = strings.TrimLeft(line, " ")
	starts := func(mark string) bool { return strings.HasPrefix(line, mark) }
	return starts("#") && !errorValue.MatchString(line) || starts("//") || starts("```") || starts("% ") || line == "%"
}

// misfit is the error for a line that does not split as the table does.
func misfit(format string, args ...any) error {
	return fail.Suggest(fail.Invalid(format, args...), "if the line is right", "delimiter", "skip")
}
