package table

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/margincheck/margincheck/internal/fail"
)

// A layout says where a file's rows start and how they split.
type layout struct {
	body  scanner
	width int
	names []string
	notes []string
}

func detectLayout(text []byte, set settings) (layout, error) {
	s := scanner{rest: text}
	declared := sepLine(&s)
	for s.line < set.skip && len(s.rest) > 0 {
		s.skipLine()
	}
	if arffStart.Match(s.rest) {
		return arffLayout(s, set.delimiter)
	}
	if s.delimiter = cmp.Or(set.delimiter, declared); s.delimiter == 0 {
		s.delimiter = detectDelimiter(s)
	}
	records := sample(s)
	if len(records) == 0 {
		return layout{}, errNoRows()
	}
	p := newProfile(records)
	header, first, err := p.split(records, set.header)
	if err != nil {
		return layout{}, err
	}
	if first == len(records) {
		return layout{}, errNoRows()
	}

	lay := layout{body: records[first].from, width: p.width}
	titles := records[:first]
	if header >= 0 {
		titles = records[:header]
		if lay.names, err = p.names(records[header]); err != nil {
			return lay, err
		}
		lay.width = len(lay.names)
	} else if set.header == detect {
		lay.names = p.commentedHeader(s, records[first].line)
	}
	if len(titles) > 0 {
		lay.notes = []string{fmt.Sprintf("skipped %s above the table, from line %d", count(len(titles), "line"), titles[0].line)}
	}
	for lay.body.line < records[first].line-1 {
		lay.body.skipLine()
	}
	return lay, nil
}

// A profile is what the sample's rows have in common.
type profile struct {
	width   int    // less empty columns at the right
	numeric []bool // whether a column is mostly numbers
	indexed bool   // the rows start with a quote, or with their number
}

func newProfile(records []record) profile {
	usual := usualWidth(records)
	rows := slices.DeleteFunc(slices.Clone(records), func(r record) bool { return len(r.cells) != usual })
	// Rows with no number are titles and headers, unless the whole table is text.
	if i := slices.IndexFunc(rows, func(r record) bool { return countNumbers(r.cells) > 0 }); i > 0 {
		rows = rows[i:]
	}
	p := profile{indexed: rows[len(rows)-1].startsQuoted() || numbered(rows)}
	lead := make([]int, usual) // of numbers over words
	for _, r := range rows {
		p.width = max(p.width, filledWidth(r.cells))
		for j, c := range r.cells {
			if looksNumeric(c) {
				lead[j] += 2
			} else if !isMissing(c) {
				lead[j]--
			}
		}
	}
	for _, n := range lead[:p.width] {
		p.numeric = append(p.numeric, n > 0)
	}
	return p
}

// numbered reports whether three or more rows start with whole numbers that rise by 1.
func numbered(rows []record) bool {
	start, _ := strconv.Atoi(string(rows[0].cells[0]))
	for i, r := range rows {
		if string(r.cells[0]) != strconv.Itoa(start+i) {
			return false
		}
	}
	return len(rows) >= 3
}

// tally counts what a record holds in the numeric columns.
func (p profile) tally(r record) (numbers, words int) {
	for j, c := range r.cells[:min(len(r.cells), p.width)] {
		switch {
		case !p.numeric[j] || isMissing(c):
		case looksNumeric(c):
			numbers++
		default:
			words++
		}
	}
	return numbers, words
}

// spans reports whether a record is wide enough to name the columns. The name
// of a first column of row names may be empty or absent.
func (p profile) spans(r record) bool {
	filled := 0
	for _, c := range r.cells {
		if len(c) > 0 {
			filled++
		}
	}
	if len(r.cells[0]) == 0 && filled == p.width-1 || p.lacksRowNames(r) && r.startsQuoted() && countNumbers(r.cells) == 0 {
		return true
	}
	return filled >= p.width || filled >= 2 && 2*filled > p.width
}

// lacksRowNames reports whether a header has no cell above the names of the rows, as R's write.table writes it.
func (p profile) lacksRowNames(header record) bool {
	return p.indexed && len(header.cells) == p.width-1
}

// split returns the index of the header, or −1, and that of the first row.
func (p profile) split(records []record, header choice) (int, int, error) {
	switch {
	case header == no:
		return -1, 0, nil
	case !slices.Contains(p.numeric, true): // All text: nothing tells a header apart.
		if header == yes {
			return 0, 1, nil
		}
		if len(records) == 1 {
			s := records[0].from
			for s.next() { // A lone line is a header, unless it cannot be split.
			}
			return 0, 0, cmp.Or(s.err, errNoRows())
		}
		return -1, 0, nil
	}
	// Whatever lies above a line of names is a title; a full row ends the search.
	found, first := -1, 0
	for ; first < len(records); first++ {
		r := records[first]
		numbers, words := p.tally(r)
		if words == 0 && len(r.cells) >= p.width && (numbers == 0 || p.spans(r)) {
			break
		}
		if found >= 0 && found == first-1 && len(r.cells) >= p.width && isUnits(r) {
			return found, first + 1, nil
		}
		if numbers == 0 && p.spans(r) && (found < 0 || filledWidth(r.cells) == p.width || filledWidth(records[found].cells) != p.width) {
			found = first
		} else if numbers > 0 && (found >= 0 || filledWidth(r.cells) >= p.width) {
			break
		}
	}
	if found >= 0 {
		return found, found + 1, nil
	}
	return p.splitUnnamed(records, first, header)
}

// isUnits reports whether every cell of a record is empty or in brackets, as "(mm)".
func isUnits(r record) bool {
	return !slices.ContainsFunc(r.cells, func(c []byte) bool {
		if isMissing(c) {
			return false
		}
		ends := string([]byte{c[0], c[len(c)-1]})
		return ends != "()" && ends != "[]" || looksNumeric(c[1:len(c)-1])
	})
}

// splitUnnamed handles a table with no line that is plainly a header. Its first
// full record may still be one, made of numbers.
func (p profile) splitUnnamed(records []record, first int, header choice) (int, int, error) {
	for i, r := range records[:first] {
		if filledWidth(r.cells) > 1 || countNumbers(r.cells) > 0 {
			if header == yes {
				return i, i + 1, nil
			}
			return 0, 0, fail.Suggest(fail.Invalid("line %d is neither a header nor a row of a table of %s", r.line, count(p.width, "column")),
				"if it is a title", fmt.Sprint("skip ", records[first-1].line))
		}
	}
	if first == len(records) {
		return -1, first, nil
	}
	r := records[first]
	numbers, words := p.tally(r)
	counting := countsUp(r.cells)
	switch {
	case header == yes, counting && numbers >= 2 && (words > 0 || len(r.cells[0]) == 0):
		return first, first + 1, nil
	case words > 0:
		return 0, 0, fail.Suggest(fail.Invalid("line %d has both numbers and text where other lines have numbers", r.line), "if it names the columns", "header yes")
	case counting && numbers >= 3:
		return 0, 0, fail.Suggest(fail.Invalid("line %d counts 0, 1, 2, … and may be a header or a row", r.line), "", "header yes", "header no")
	}
	return -1, first, nil
}

// countsUp reports whether the numbers among cells are 0, 1, 2, …, as pandas names columns.
func countsUp(cells [][]byte) bool {
	next := 0
	for _, c := range cells {
		if looksNumeric(c) {
			if string(c) != strconv.Itoa(next) {
				return false
			}
			next++
		}
	}
	return true
}

func (p profile) names(header record) ([]string, error) {
	cells := header.cells[:max(filledWidth(header.cells), min(p.width, len(header.cells)))]
	if p.lacksRowNames(header) {
		cells = append([][]byte{nil}, cells...)
	}
	if len(cells) < p.width {
		return nil, fail.Suggest(fail.Invalid("line %d names %s, but the rows have %d", header.line, count(len(cells), "column"), p.width),
			"if the line is right", "delimiter", fmt.Sprint("skip ", header.line))
	}
	return toStrings(cells), nil
}

// commentedHeader returns the names in a comment just above the first row, as
// numpy.savetxt writes them, or nil.
func (p profile) commentedHeader(s scanner, firstRow int) []string {
	for s.line < firstRow-2 {
		s.skipLine()
	}
	line, _, _ := bytes.Cut(s.rest, []byte("\n"))
	line, ok := bytes.CutPrefix(line, []byte("#"))
	if !ok {
		return nil
	}
	for _, delimiter := range []byte{s.delimiter, ',', ' '} {
		h := scanner{rest: line, delimiter: delimiter}
		if h.next() && filledWidth(h.cells) == p.width && countNumbers(h.cells) == 0 {
			return toStrings(h.cells[:p.width])
		}
	}
	return nil
}

func toStrings(cells [][]byte) []string {
	names := make([]string, len(cells))
	for i, c := range cells {
		names[i] = string(c)
	}
	return names
}
