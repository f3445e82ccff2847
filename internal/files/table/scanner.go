package table

import (
	"bytes"

	"github.com/margincheck/margincheck/internal/fail"
)

// MaxColumns is the limit on the width of a table.
const MaxColumns = 1 << 20

// A scanner splits text into records. Unlike encoding/csv, it allocates nothing
// for a record, takes runs of blanks as one delimiter, and allows spaces round
// quotes. A copy of a scanner resumes from the same place.
type scanner struct {
	rest      []byte
	delimiter byte // ' ' stands for any run of spaces and tabs
	line      int  // lines consumed

	cells   [][]byte // of the current record; valid until the next call
	start   int      // its first line
	comment bool     // it is a comment, and cells is empty
	err     error
}

// next moves to the next record that has a cell which is not empty, or is a comment.
func (s *scanner) next() bool {
	for len(s.rest) > 0 && s.err == nil {
		s.start, s.cells = s.line+1, s.cells[:0]
		if s.comment = isComment(s.rest); s.comment {
			s.skipLine()
			return true
		}
		for s.cell() {
			if len(s.cells) >= MaxColumns {
				s.err = fail.Invalid("line %d has more than the limit of %d columns", s.start, MaxColumns)
				break
			}
		}
		if s.err == nil && filledWidth(s.cells) > 0 {
			return true
		}
	}
	return false
}

func (s *scanner) skipLine() {
	_, s.rest, _ = bytes.Cut(s.rest, []byte("\n"))
	s.line++
}

// spreadsheetErrors start with # but are cells, so their rows must not vanish as comments.
var spreadsheetErrors = []string{"#N/A", "#NA", "#NV", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NULL!"}

func isComment(text []byte) bool {
	for len(text) > 0 && text[0] == ' ' {
		text = text[1:]
	}
	if len(text) == 0 || text[0] != '#' {
		return isPercentComment(text) || bytes.HasPrefix(text, []byte("//")) || bytes.HasPrefix(text, []byte("```"))
	}
	for _, e := range spreadsheetErrors {
		if bytes.HasPrefix(text, []byte(e)) {
			return false
		}
	}
	return true
}

// isPercentComment tells a comment from a name such as %fat.
func isPercentComment(text []byte) bool {
	return len(text) > 0 && text[0] == '%' && (len(text) == 1 || text[1] == ' ' || text[1] == '\n')
}

func (s *scanner) skipBlanks() {
	for len(s.rest) > 0 && (s.rest[0] == ' ' || s.rest[0] == '\t' && s.delimiter != '\t') {
		s.rest = s.rest[1:]
	}
}

// cell reads one cell, and reports whether its record goes on.
func (s *scanner) cell() bool {
	s.skipBlanks()
	if len(s.rest) > 0 && s.rest[0] == '"' {
		return s.quotedCell()
	}
	rest, delimiter, other := s.rest, s.delimiter, s.delimiter
	if delimiter == ' ' {
		other = '\t'
	}
	i := 0
	for i < len(rest) && rest[i] != delimiter && rest[i] != '\n' && rest[i] != other {
		i++
	}
	s.cells, s.rest = append(s.cells, bytes.TrimSpace(rest[:i])), rest[i:]
	return s.endCell()
}

func (s *scanner) quotedCell() bool {
	end := 1
	for {
		i := bytes.IndexByte(s.rest[end:], '"')
		if i < 0 {
			s.err = fail.Invalid("line %d: a quote is opened and never closed", s.line+1)
			return false
		}
		if end += i + 1; end == len(s.rest) || s.rest[end] != '"' {
			break
		}
		end++
	}
	cell := s.rest[1 : end-1]
	s.line += bytes.Count(cell, []byte("\n"))
	if bytes.IndexByte(cell, '"') >= 0 {
		cell = bytes.ReplaceAll(cell, []byte(`""`), []byte(`"`))
	}
	s.cells, s.rest = append(s.cells, bytes.TrimSpace(cell)), s.rest[end:]
	return s.endCell()
}

// endCell consumes a delimiter and reports true, or the end of the line.
func (s *scanner) endCell() bool {
	before := len(s.rest)
	s.skipBlanks()
	switch {
	case len(s.rest) == 0 || s.rest[0] == '\n':
		s.skipLine()
		return false
	case s.rest[0] == s.delimiter:
		s.rest = s.rest[1:]
		return true
	case s.delimiter == ' ' && len(s.rest) < before:
		return true
	}
	s.err = misfit("line %d: text follows a closing quote", s.start)
	return false
}

// misfit is the error for a line that does not split as the table does.
func misfit(format string, args ...any) error {
	return fail.Suggest(fail.Invalid(format, args...), "if the line is right", "delimiter", "skip")
}

// filledWidth counts cells up to the last that is not empty.
func filledWidth(cells [][]byte) int {
	n := len(cells)
	for n > 0 && len(cells[n-1]) == 0 {
		n--
	}
	return n
}
