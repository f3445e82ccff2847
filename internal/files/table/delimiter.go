package table

import (
	"bytes"
	"slices"
)

// The layout is detected from the first records, up to these sizes.
const (
	sampleRecords = 200
	sampleCells   = 200_000
)

// A record is a line of the sample.
type record struct {
	cells [][]byte
	line  int
	from  scanner // reads this record next
}

func (r record) startsQuoted() bool {
	return bytes.HasPrefix(bytes.TrimSpace(r.from.rest), []byte(`"`))
}

// sample returns the first records, less comments. A line with a stray quote,
// which may be a title, is kept as one cell.
func sample(s scanner) []record {
	var records []record
	for cells := 0; len(records) < sampleRecords && (cells < sampleCells || len(records) < 8); {
		from := scanner{rest: s.rest, delimiter: s.delimiter, line: s.line}
		if !s.next() {
			if s.err == nil {
				break
			}
			start := s.start
			for s = from; s.line < start-1; {
				s.skipLine()
			}
			line, _, _ := bytes.Cut(s.rest, []byte("\n"))
			s.cells, s.start = [][]byte{line}, start
			s.skipLine()
		}
		if !s.comment {
			records = append(records, record{slices.Clone(s.cells), s.start, from})
			cells += len(s.cells)
		}
	}
	return records
}

// usualWidth returns the commonest number of cells among records that hold a
// number, or among all if none does. Ties go to the width of the earlier record.
func usualWidth(records []record) int {
	numeric := slices.DeleteFunc(slices.Clone(records), func(r record) bool { return countNumbers(r.cells) == 0 })
	if len(numeric) > 0 {
		records = numeric
	}
	votes, best := map[int]int{}, 0
	for _, r := range records {
		if votes[len(r.cells)]++; votes[len(r.cells)] > votes[best] {
			best = len(r.cells)
		}
	}
	return best
}

func countNumbers(cells [][]byte) int {
	n := 0
	for _, c := range cells {
		if looksNumeric(c) {
			n++
		}
	}
	return n
}

// detectDelimiter picks the delimiter that yields the largest share of numbers
// in records of one width. So "1,5;2,5" splits at the semicolon, since "5;2" is
// no number. Where nothing splits the lines, the table has one column.
func detectDelimiter(s scanner) byte {
	best, bestScore := byte(','), 0.0
	for _, delimiter := range []byte("\t;,| ") {
		s.delimiter = delimiter
		records := sample(s)
		width := usualWidth(records)
		if width < 2 {
			continue
		}
		score := 0.0
		for _, r := range records {
			if len(r.cells) != width {
				continue
			}
			score += float64(countNumbers(r.cells)) / float64(filledWidth(r.cells))
			if s.delimiter != ' ' {
				score += 0.25 // Spaces also occur within cells, so they are weaker evidence.
			}
		}
		if score /= float64(len(records)); score > bestScore {
			best, bestScore = s.delimiter, score
		}
	}
	return best
}

// sepLine consumes Excel's first line "sep=;", and returns its delimiter, or 0.
func sepLine(s *scanner) byte {
	line, _, _ := bytes.Cut(s.rest, []byte("\n"))
	line = bytes.Trim(line, `"`)
	if len(line) < 5 || !bytes.EqualFold(line[:4], []byte("sep=")) || len(bytes.Trim(line[5:], ",;\t ")) > 0 {
		return 0
	}
	s.skipLine()
	return line[4]
}
