package table

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/margincheck/margincheck/internal/fail"
)

// Causes for which a cell gives no number, for errors.Is.
var (
	ErrMissing   = errors.New("missing value")
	ErrNotNumber = errors.New("not a number")
)

// Number returns a cell as a finite number. True is 1 and false is 0.
func (t *Table) Number(row, col int) (float64, error) {
	v, err := t.marks.parse(t.cell(row, col))
	if err != nil {
		return 0, t.Errorf(row, col, "%w", err)
	}
	return v, nil
}

// Missing reports whether a cell is empty, or holds a mark such as NA, NaN or ?.
func (t *Table) Missing(row, col int) bool { return isMissing(t.cell(row, col)) }

var missingMarks = map[string]bool{
	"": true, "?": true, "-": true, "--": true, "–": true, "—": true, ".": true, "na": true, "n/a": true, "n.a.": true, "<na>": true,
	"nan": true, "-nan": true, "null": true, "none": true, `\n`: true, "#n/a": true, "#na": true, "#nv": true,
}

func isMissing(cell []byte) bool {
	if len(cell) > 4 || len(cell) > 0 && '0' <= cell[0] && cell[0] <= '9' {
		return false
	}
	return missingMarks[strings.ToLower(string(cell))]
}

// marks records the decimal marks that a file is known to use.
type marks struct {
	point, comma bool
	stated       bool // by the user
}

var (
	// twoFaced numbers are 1234 to some readers and 1.234 to others.
	twoFaced = regexp.MustCompile(`^[+-]?[1-9]\d{0,2}[.,]\d{3}$`)
	// The first group of each is the whole part, in thousands.
	groupedPoint = regexp.MustCompile(`^([+-]?[1-9]\d{0,2}(?:[, ']\d{3})+)(\.\d*)?$`)
	groupedComma = regexp.MustCompile(`^([+-]?[1-9]\d{0,2}(?:[. ']\d{3})+)(,\d*)?$`)

	plainSigns = strings.NewReplacer("−", "-", "\u00a0", " ", "\u202f", " ", "\u2009", " ", "’", "'")
	noGroups   = strings.NewReplacer(",", "", ".", "", " ", "", "'", "")
)

func isTwoFaced(cell []byte) bool {
	n := len(cell)
	return 5 <= n && n <= 8 && (cell[n-4] == '.' || cell[n-4] == ',') && cell[0] != '0' && twoFaced.Match(cell)
}

// detectMarks looks for cells that can be read in one way only.
func (t *Table) detectMarks() marks {
	if bytes.IndexByte(t.text, ',') < 0 {
		return marks{point: true}
	}
	var m marks
	for i := range len(t.ends) - 1 {
		cell := t.text[t.ends[i]:t.ends[i+1]]
		if !m.point && bytes.IndexByte(cell, '.') >= 0 {
			m.point = readsOnlyWith(cell, '.', ',')
		}
		if !m.comma && bytes.IndexByte(cell, ',') >= 0 {
			m.comma = readsOnlyWith(cell, ',', '.')
		}
	}
	return m
}

func readsOnlyWith(cell []byte, mark, other byte) bool {
	_, this := parseWith(cell, mark)
	_, that := parseWith(cell, other)
	return this && !that
}

func (m marks) parse(cell []byte) (float64, error) {
	mark := byte('.')
	if m.comma && !m.point {
		mark = ','
	}
	// With no sign of the other convention, 1.234 has its everyday meaning.
	if !m.stated && (m.comma || !m.point) && isTwoFaced(cell) {
		if own := cell[len(cell)-4]; own == '.' && m.comma || own == ',' && m.comma == m.point {
			return 0, fail.Suggest(fmt.Errorf("%q may be a decimal or a number of thousands", cell), "", "decimal point", "decimal comma")
		}
	}
	v, ok := parseWith(cell, mark)
	if !ok && !m.stated {
		v, ok = parseWith(cell, '.'+','-mark)
	}
	switch {
	case ok && math.IsInf(v, 0):
		return 0, fmt.Errorf("%s is not finite", Quote(string(cell)))
	case ok:
		return v, nil
	case len(cell) == 0:
		return 0, ErrMissing
	case isMissing(cell):
		return 0, fmt.Errorf("%w %q", ErrMissing, cell)
	case m.stated && looksNumeric(cell):
		return 0, fmt.Errorf("%s does not have the decimal mark that was given", Quote(string(cell)))
	}
	return 0, fmt.Errorf("%s is %w", Quote(string(cell)), ErrNotNumber)
}

func looksNumeric(cell []byte) bool {
	_, ok := parseWith(cell, '.')
	if !ok {
		_, ok = parseWith(cell, ',')
	}
	return ok
}

// parseWith reads a number, perhaps infinite, that has the given decimal mark.
func parseWith(cell []byte, mark byte) (float64, bool) {
	if v, ok := parsePlain(cell, mark); ok {
		return v, true
	}
	if len(cell) > 64 {
		return 0, false
	}
	text := strings.ToLower(plainSigns.Replace(string(cell)))
	switch text {
	case "true":
		return 1, true
	case "false":
		return 0, true
	case "inf", "+inf", "-inf", "infinity", "-infinity":
		return math.Inf(1), true
	}
	text, percent := strings.CutSuffix(text, "%")
	text = strings.TrimSpace(text)
	grouped := groupedPoint
	if mark == ',' {
		grouped = groupedComma
	}
	if parts := grouped.FindStringSubmatch(text); parts != nil {
		text = noGroups.Replace(parts[1]) + parts[2]
	}
	if percent {
		text += "e-2" // rounds once, so that 7% equals 0.07
	}
	return parsePlain([]byte(text), mark)
}

// parsePlain takes only digits, signs, an exponent and the mark, since
// ParseFloat would also take NaN, hexadecimals and underscores.
func parsePlain(cell []byte, mark byte) (float64, bool) {
	var buf [32]byte
	plain := append(buf[:0], cell...)
	for i, c := range plain {
		switch {
		case '0' <= c && c <= '9', c == '-', c == '+', c == 'e', c == 'E':
		case c == mark:
			plain[i] = '.'
		default:
			return 0, false
		}
	}
	v, err := strconv.ParseFloat(string(plain), 64)
	return v, err == nil || errors.Is(err, strconv.ErrRange)
}
