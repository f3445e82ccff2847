package table

import (
	"slices"
	"strconv"
	"strings"
)

// The delimiter and the header are found from the first records, up to these sizes.
const (
	sampleRecords = 200
	sampleCells   = 200_000
)

// A sample is the first records of a file, with what its rows have in common.
type sample struct {
	records []record // without comments
	rows    []record // the records that have the commonest number of cells
	width   int      // of the rows, less empty columns at the right
	numeric []bool   // whether a column is mostly numbers
}

func newSample(text splitter) sample {
	var s sample
	cells := 0
	for r := range text.records {
		if len(s.records) == sampleRecords || cells > sampleCells && len(s.records) >= 8 {
			break
		}
		if !r.comment {
			s.records = append(s.records, r)
			cells += len(r.cells)
		}
	}
	// Records with no number are titles and headers, unless the whole table is text.
	rows := slices.DeleteFunc(slices.Clone(s.records), func(r record) bool { return len(r.numbers()) == 0 })
	if len(rows) == 0 {
		rows = slices.Clone(s.records)
	}
	counts, usual := map[int]int{}, 0
	for _, r := range rows {
		counts[len(r.cells)]++
		if counts[len(r.cells)] > counts[usual] {
			usual = len(r.cells)
		}
	}
	s.rows = slices.DeleteFunc(rows, func(r record) bool { return len(r.cells) != usual })
	for _, r := range s.rows {
		s.width = max(s.width, r.filled())
	}
	for col := range s.width {
		numbers, words := tally(s.column(col))
		s.numeric = append(s.numeric, 2*len(numbers) > words)
	}
	return s
}

func (s sample) column(col int) (cells []string) {
	for _, r := range s.rows {
		cells = append(cells, r.cells[col])
	}
	return cells
}

// tally returns the numbers among cells, and counts the cells that are neither numbers nor missing.
func tally(cells []string) (numbers []float64, words int) {
	for _, cell := range cells {
		if v, ok := anyNumber(cell); ok {
			numbers = append(numbers, v)
		} else if !isMissing(cell) {
			words++
		}
	}
	return numbers, words
}

func (r record) numbers() []float64 {
	numbers, _ := tally(r.cells)
	return numbers
}

// inNumericColumns counts the numbers and the words that a record has where the rows have numbers.
func (s sample) inNumericColumns(r record) (numbers, words int) {
	var cells []string
	for col, cell := range r.cells[:min(len(r.cells), s.width)] {
		if s.numeric[col] {
			cells = append(cells, cell)
		}
	}
	values, words := tally(cells)
	return len(values), words
}

// lacksRowNames reports whether a header has no cell above the names of the rows, as from R's write.table.
// The rows must then start with a quote, or with their number.
func (s sample) lacksRowNames(header record) bool {
	numbered := len(s.rows) >= 3
	start, _ := strconv.Atoi(s.rows[0].cells[0])
	for i, r := range s.rows {
		numbered = numbered && r.cells[0] == strconv.Itoa(start+i)
	}
	return len(header.cells) == s.width-1 && (numbered || s.rows[len(s.rows)-1].startsQuoted())
}

func (r record) startsQuoted() bool { return strings.HasPrefix(strings.TrimSpace(r.text), `"`) }

// findDelimiter returns the delimiter that splits the rows evenly, and with the largest share of numbers.
// Evenness alone cannot choose, since a comma and a space both split "0,5 1,5" evenly.
func findDelimiter(text splitter) string {
	best, bestScore := ",", 0.0
	for _, delimiter := range []string{"\t", ";", ",", "|", blanks} {
		text.delimiter = delimiter
		s := newSample(text)
		score := 0.0
		for _, r := range s.records {
			if len(r.cells) < 2 || len(r.cells) != len(s.rows[0].cells) {
				continue
			}
			score += float64(len(r.numbers())) / float64(r.filled())
			if delimiter != blanks {
				score += 0.25 // Spaces also occur within cells, so they are weaker evidence.
			}
		}
		if score/float64(len(s.records)) > bestScore {
			best, bestScore = delimiter, score/float64(len(s.records))
		}
	}
	return best
}
