package dataset

import (
	"bytes"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/files"
	"github.com/margincheck/margincheck/internal/files/table"
)

// libsvmStart matches a label or a list of them, if any, and then a query's number or an entry index:value.
var libsvmStart = regexp.MustCompile(`^(?:[^\s:,;]+\s+|\d+(?:,\d+)+\s+)?(?:qid:\d+(?:\s|$)|\d+:[^\s:,;]+(?:\s+\d+:|$))`)

// uncommented returns a line without its comment and outer spaces.
func uncommented(line []byte) []byte {
	line, _, _ = bytes.Cut(line, []byte("#"))
	return bytes.TrimSpace(line)
}

// isLibSVM looks at the first line with more than a label on it.
func isLibSVM(text []byte) bool {
	for line := range bytes.Lines(text) {
		if line = uncommented(line); bytes.ContainsAny(line, " \t:,;") {
			return libsvmStart.Match(line)
		}
	}
	return false
}

// A sparseRow is a line of a libsvm file.
type sparseRow struct {
	label, entries []byte
	line           int
}

// each calls visit on the entries, whose indices must rise. A missing value is NaN.
func (r sparseRow) each(allowMissing bool, visit func(index int, value float64)) error {
	last := -1
	for entry := range bytes.FieldsSeq(r.entries) {
		key, text, ok := bytes.Cut(entry, []byte(":"))
		if string(key) == "qid" {
			continue
		}
		index, err1 := strconv.Atoi(string(key))
		value, err2 := strconv.ParseFloat(string(text), 64)
		problem := ""
		switch {
		case !ok || err1 != nil || err2 != nil || index < 0 || math.IsInf(value, 0):
			problem = "is not index:value, with a whole index and a finite value"
		case index > table.MaxColumns:
			problem = fmt.Sprintf("is past the limit of %d features", table.MaxColumns)
		case index <= last:
			problem = fmt.Sprintf("follows index %d, but indices must rise", last)
		case math.IsNaN(value) && !allowMissing:
			return missingValue(fmt.Sprintf("line %d: %s", r.line, table.Quote(string(entry))))
		}
		if problem != "" {
			return fail.Invalid("line %d: %s %s", r.line, table.Quote(string(entry)), problem)
		}
		visit(index, value)
		last = index
	}
	return nil
}

func notLibSVM(line int, start []byte) error {
	return fail.Invalid("line %d is not libsvm, which has one label and then index:value; it starts with %s",
		line, table.Quote(string(start)))
}

// checkBareLabels tells a stray word from a row of zeros, whose label is a number or is that of a row with entries.
func checkBareLabels(rows []sparseRow) error {
	used := map[string]bool{}
	for _, r := range rows {
		if len(r.entries) > 0 {
			used[string(r.label)] = true
		}
	}
	for _, r := range rows {
		if used[string(r.label)] {
			continue
		}
		if _, err := strconv.ParseFloat(string(r.label), 64); err != nil {
			return notLibSVM(r.line, r.label)
		}
	}
	return nil
}

// openLibSVM counts features from 1, or from 0 if that index occurs, as scikit-learn writes them.
func (s *source) openLibSVM(text []byte) error {
	var rows []sparseRow
	base, top, number := 1, 0, 0
	for line := range bytes.Lines(text) {
		number++
		line = uncommented(line)
		if len(line) == 0 {
			continue
		}
		label := line
		if i := bytes.IndexAny(line, " \t"); i >= 0 {
			label = line[:i]
		}
		if bytes.IndexByte(label, ':') >= 0 {
			label = nil
		}
		if bytes.ContainsAny(label, ",") && libsvmStart.Match(line) {
			return fail.Invalid("line %d of this libsvm file has a list of labels, %s, where one is needed",
				number, table.Quote(string(label)))
		}
		if bytes.ContainsAny(label, ",;") {
			return notLibSVM(number, label)
		}
		if s.opts.Task != Unlabelled {
			if err := s.classes.Add(string(label), number); err != nil {
				return fail.Invalid("line %d, label: %w", number, err)
			}
		}
		row := sparseRow{label, line[len(label):], number}
		widen := func(index int, _ float64) { base, top = min(base, index), max(top, index) }
		if err := row.each(!s.opts.refusesMissing(), widen); err != nil {
			return err
		}
		rows = append(rows, row)
		if len(rows) > files.MaxValues/max(top, 1) {
			return fail.Invalid("line %d: %w", number, tooManyValues(len(rows), top))
		}
	}
	if err := checkBareLabels(rows); err != nil {
		return err
	}
	s.Format, s.Rows, s.firstIndex = "libsvm", len(rows), base
	s.read = func(row int, dst []float64) error {
		return rows[row].each(true, func(index int, value float64) {
			if j, isFeature := slices.BinarySearch(s.columns, index-s.firstIndex); isFeature {
				dst[j] = value
			}
		})
	}
	width := 0
	if like := s.opts.Like; like != nil {
		width = like.Features
		if like.Format == "libsvm" {
			s.firstIndex, width = like.firstIndex, like.header.Width
		}
	}
	if base < s.firstIndex {
		return fail.Invalid("it uses index 0, and the file that it must match counts from 1; save both the same way")
	}
	used := top + 1 - s.firstIndex
	if used < width {
		s.note("feature %d of %[1]d never occurs, and is taken as 0; check that indices start where the source's do",
			width)
	}
	return s.chooseColumns(numberedColumns(max(used, width)))
}
