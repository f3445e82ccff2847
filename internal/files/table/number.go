package table

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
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
	v, err := t.marks.parse(t.Text(row, col))
	if err != nil {
		return 0, t.Errorf(row, col, "%w", err)
	}
	return v, nil
}

// Missing reports whether a cell is empty, or holds a mark such as NA, NaN or ?.
func (t *Table) Missing(row, col int) bool { return isMissing(t.Text(row, col)) }

var missingMarks = []string{
	"", "?", "-", "--", "–", "—", ".", "na", "n/a", "n.a.", "<na>", "nan", "-nan", "null", "<null>", "none",
	`\n`, "#n/a", "#na", "#nv",
}

func isMissing(cell string) bool {
	return len(cell) <= 6 && slices.Contains(missingMarks, strings.ToLower(cell))
}

// marks records the decimal marks that a file is known to use.
type marks struct {
	point, comma bool
	stated       bool // by the user
}

var (
	// An ambiguous number is 1234 to some readers and 1.234 to others.
	ambiguous = regexp.MustCompile(`^[+-]?[1-9]\d{0,2}[.,]\d{3}$`)
	// The first group of each is the whole part, in thousands.
	groupedPoint = regexp.MustCompile(`^([+-]?[1-9]\d{0,2}(?:[, ']\d{3})+)(\.\d*)?$`)
	groupedComma = regexp.MustCompile(`^([+-]?[1-9]\d{0,2}(?:[. ']\d{3})+)(,\d*)?$`)

	plainSigns = strings.NewReplacer("−", "-", "\u00a0", " ", "\u202f", " ", "\u2009", " ", "’", "'")
	noGroups   = strings.NewReplacer(",", "", ".", "", " ", "", "'", "")
)

func isAmbiguous(cell string) bool {
	n := len(cell)
	return 5 <= n && n <= 8 && (cell[n-4] == '.' || cell[n-4] == ',') && cell[0] != '0' && ambiguous.MatchString(cell)
}

// findMarks takes the stated decimal mark, or else looks for cells that can be read in one way only.
func (t *Table) findMarks(stated string) marks {
	if stated != "" {
		return marks{point: stated == "point", comma: stated == "comma", stated: true}
	}
	var m marks
	anyComma := false
	for _, row := range t.rows {
		for _, cell := range row.cells {
			hasComma := strings.Contains(cell, ",")
			anyComma = anyComma || hasComma
			m.point = m.point || strings.Contains(cell, ".") && readsOnlyWith(cell, '.', ',')
			m.comma = m.comma || hasComma && readsOnlyWith(cell, ',', '.')
		}
	}
	m.point = m.point || !anyComma
	return m
}

func readsOnlyWith(cell string, mark, other byte) bool {
	_, this := parseWith(cell, mark)
	_, that := parseWith(cell, other)
	return this && !that
}

func (m marks) parse(cell string) (float64, error) {
	mark := byte('.')
	if m.comma && !m.point {
		mark = ','
	}
	// With no sign of the other convention, 1.234 has its everyday meaning.
	if !m.stated && (m.comma || !m.point) && isAmbiguous(cell) {
		if own := cell[len(cell)-4]; own == '.' && m.comma || own == ',' && m.comma == m.point {
			err := fmt.Errorf("%q may be a decimal or a number of thousands", cell)
			return 0, fail.Suggest(err, "", "decimal point", "decimal comma")
		}
	}
	v, ok := parseWith(cell, mark)
	if !ok && !m.stated {
		v, ok = parseWith(cell, '.'+','-mark)
	}
	switch {
	case ok && math.IsInf(v, 0):
		return 0, fmt.Errorf("%s is not finite", Quote(cell))
	case ok:
		return v, nil
	case len(cell) == 0:
		return 0, ErrMissing
	case isMissing(cell):
		return 0, fmt.Errorf("%w %q", ErrMissing, cell)
	}
	if _, ok := anyNumber(cell); ok {
		return 0, fmt.Errorf("%s does not have the decimal mark that was given", Quote(cell))
	}
	return 0, fmt.Errorf("%s is %w", Quote(cell), ErrNotNumber)
}

// anyNumber reads a number with either decimal mark.
func anyNumber(cell string) (float64, bool) {
	if v, ok := parseWith(cell, '.'); ok {
		return v, true
	}
	return parseWith(cell, ',')
}

// parseWith reads a number, perhaps infinite, that has the given decimal mark.
func parseWith(cell string, mark byte) (float64, bool) {
	if v, ok := parsePlain(cell, mark); ok {
		return v, true
	}
	if len(cell) > 64 {
		return 0, false
	}
	text := strings.ToLower(plainSigns.Replace(cell))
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
	return parsePlain(text, mark)
}

// parsePlain takes only digits, signs, an exponent and the mark, since
// ParseFloat would also take NaN, hexadecimals and underscores.
func parsePlain(cell string, mark byte) (float64, bool) {
	for _, c := range []byte(cell) {
		if (c < '0' || c > '9') && c != mark && c != '-' && c != '+' && c != 'e' && c != 'E' {
			return 0, false
		}
	}
	v, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64)
	return v, err == nil || errors.Is(err, strconv.ErrRange)
}
