package table

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/margincheck/margincheck/internal/fail"
)

const noHeader = -1

// findHeader returns the index of the header among the records, or noHeader, and that of the first row.
// The records above them are titles.
func (s sample) findHeader(stated string) (header, first int, _ error) {
	allText := !slices.Contains(s.numeric, true)
	switch {
	case allText && stated == "yes":
		return 0, 1, nil
	case allText && stated == "" && len(s.records) == 1:
		return 0, 1, s.records[0].err
	case allText, stated == "no":
		return noHeader, 0, nil
	}
	// The header is the last line of names above the first plain row, and one as wide as the rows is preferred.
	header = noHeader
	for ; first < len(s.records); first++ {
		r := s.records[first]
		numbers, words := s.inNumericColumns(r)
		if numbers > 0 && (header != noHeader || r.filled() >= s.width || s.fitsRows(r)) {
			break
		}
		if header != noHeader && header == first-1 && words > 0 && len(r.cells) >= s.width && isUnits(r) {
			return header, first + 1, nil
		}
		preferred := header == noHeader || r.filled() == s.width || s.records[header].filled() != s.width
		if numbers == 0 && words > 0 && s.spans(r) && preferred {
			header = first
		}
	}
	if header != noHeader {
		return header, header + 1, nil
	}
	return s.findNumericHeader(stated, min(first, len(s.records)-1))
}

// findNumericHeader handles a table with no line of names above the record at plainRow.
// Its first line of several cells may still be a header that has numbers.
func (s sample) findNumericHeader(stated string, plainRow int) (header, first int, err error) {
	for first < plainRow && s.records[first].filled() == 1 {
		if _, words := tally(s.records[first].cells); words == 0 {
			break
		}
		first++
	}
	r := s.records[first]
	numbers, words := s.inNumericColumns(r)
	counting := true // as pandas names columns: 0, 1, 2, …
	for i, v := range r.numbers() {
		counting = counting && v == float64(i)
	}
	switch {
	case stated == "yes":
		return first, first + 1, nil
	case first < plainRow && !s.fitsRows(r):
		err = fail.Invalid("line %d is neither a header nor a row of a table of %s", r.line, count(s.width, "column"))
		err = fail.Suggest(err, "if it is a title", fmt.Sprint("skip ", s.records[plainRow-1].line))
	case counting && words > 0 && numbers >= min(2, max(s.width-1, 1)),
		r.cells[0] == "" && (counting && numbers >= 2 || s.isIndexedBelow(r)):
		return first, first + 1, nil
	case words > 0:
		err = fail.Invalid("line %d has both numbers and text where other lines have numbers", r.line)
		err = fail.Suggest(err, "if it names the columns", "header yes")
	case counting && numbers >= 3, s.unlikeRows(r):
		err = fail.Invalid("line %d may be a row, or a header that names the columns by numbers", r.line)
		err = fail.Suggest(err, "", "header yes", "header no")
	}
	return noHeader, first, err
}

// isIndexedBelow reports whether the rows below a record start with their names: words or whole numbers, all different.
func (s sample) isIndexedBelow(header record) bool {
	seen := map[string]bool{}
	for _, r := range s.rows {
		if r.line <= header.line {
			continue
		}
		name := r.cells[0]
		if v, _ := anyNumber(name); v != math.Trunc(v) || isMissing(name) || seen[name] {
			return false
		}
		seen[name] = true
	}
	return len(seen) >= 7
}

// spans reports whether a record fills most of the columns. A header may lack a name for the names of the rows.
func (s sample) spans(r record) bool {
	filled := len(slices.DeleteFunc(slices.Clone(r.cells), func(cell string) bool { return cell == "" }))
	if filled == s.width-1 && (r.cells[0] == "" || r.startsQuoted() && s.lacksRowNames(r)) {
		return true
	}
	return 2*filled > s.width
}

// fitsRows reports whether a record has the cells of a row, and no words where the rows have numbers.
func (s sample) fitsRows(r record) bool {
	_, words := s.inNumericColumns(r)
	return words == 0 && len(r.cells) >= s.width && s.spans(r)
}

var bracketed = regexp.MustCompile(`^(?:\((.*)\)|\[(.*)\])$`)

// isUnits reports whether every cell of a record is empty or is a word in brackets, as "(mm)".
func isUnits(r record) bool {
	return !slices.ContainsFunc(r.cells, func(cell string) bool {
		_, number := anyNumber(bracketed.ReplaceAllString(cell, "$1$2"))
		return !isMissing(cell) && (number || !bracketed.MatchString(cell))
	})
}

// unlikeRows reports whether a first line of numbers may be wavelengths, years or the like: it alone is a sequence,
// or it alone has whole numbers, or in most columns it is further from the other rows than they are from each other.
func (s sample) unlikeRows(first record) bool {
	s.rows = slices.DeleteFunc(slices.Clone(s.rows), func(r record) bool {
		return r.line < first.line || slices.Equal(r.cells, first.cells)
	})
	if len(s.rows) < 7 {
		return false
	}
	alone := func(is func(record) bool) bool { return is(first) && !slices.ContainsFunc(s.rows, is) }
	distinct := len(slices.Compact(slices.Sorted(slices.Values(first.cells)))) == len(first.cells)
	if alone(isSequence) || distinct && alone(isWhole) {
		return true
	}
	far := 0
	for col, cell := range first.cells[:min(len(first.cells), s.width)] {
		others, _ := tally(s.column(col))
		if v, ok := anyNumber(cell); ok && len(others) > 0 {
			low, high := slices.Min(others), slices.Max(others)
			if max(low-v, v-high) > high-low {
				far++
			}
		}
	}
	return far >= 2 && 2*far > len(first.numbers())
}

// isWhole reports whether every cell of a record is a whole number.
func isWhole(r record) bool {
	v := r.numbers()
	return len(v) == len(r.cells) && !slices.ContainsFunc(v, func(x float64) bool { return x != math.Trunc(x) })
}

// isSequence reports whether the numbers of a record go in equal steps, or are many and in order.
// One of them may be out of place, since it may head the labels.
func isSequence(r record) bool {
	v := r.numbers()
	rises, falls, even := 0, 0, 0
	for i := 1; i < len(v); i++ {
		switch cmp.Compare(v[i], v[i-1]) {
		case 0:
			continue
		case 1:
			rises++
		default:
			falls++
		}
		if i >= 2 && v[i]-v[i-1] == v[i-1]-v[i-2] {
			even++
		}
	}
	return even >= max(1, len(v)-3) || len(v) >= 10 && max(rises, falls) >= len(v)-2
}

// names returns the names that a header gives, one for each column.
func (s sample) names(header record) ([]string, error) {
	names := header.cells[:max(header.filled(), min(s.width, len(header.cells)))]
	if s.lacksRowNames(header) {
		names = append([]string{""}, names...)
	}
	if len(names) < s.width {
		err := fail.Invalid("line %d names %s, but the rows have %d", header.line, count(len(names), "column"), s.width)
		return nil, fail.Suggest(err, "if the line is right", "delimiter", fmt.Sprint("skip ", header.line))
	}
	return names, nil
}

// namesInComment returns the names in a comment that has one for each column, as numpy.savetxt writes, or nil.
func (s sample) namesInComment(comment, delimiter string) []string {
	text, ok := strings.CutPrefix(comment, "#")
	for _, delimiter := range []string{delimiter, ",", blanks} {
		for r := range (splitter{text: text, delimiter: delimiter}).records {
			if ok && !r.comment && r.filled() == s.width && len(r.numbers()) == 0 {
				return r.cells[:s.width]
			}
		}
	}
	return nil
}

// mayBeRow reports whether a comment has the width and the numbers of a row, as one with the label #spam has.
// A row that was commented out, as #0.5,1 is, does not count.
func (s sample) mayBeRow(comment record) bool {
	if len(comment.cells) < s.width || comment.filled() > s.width {
		return false
	}
	_, commentedOut := anyNumber(strings.TrimLeft(comment.cells[0], "#%/ "))
	comment.cells = append([]string{""}, comment.cells[1:]...)
	numbers, words := s.inNumericColumns(comment)
	return numbers > 0 && words == 0 && !(commentedOut && s.numeric[0])
}
