package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// withOnePrecision rounds the numbers of each column alike, as a paper's table does.
func (t Table) withOnePrecision() Table {
	t.Rows = slices.Clone(t.Rows)
	for k := range t.Rows {
		t.Rows[k] = slices.Clone(t.Rows[k])
	}
	for i := range t.Columns {
		var numbers []*Value
		for _, row := range t.Rows {
			if row[i].digits != 0 || row[i].se > 0 {
				numbers = append(numbers, &row[i])
			}
		}
		decimals, shared := sharedDecimals(numbers)
		if !shared {
			continue
		}
		for _, v := range numbers {
			v.shown = strconv.FormatFloat(v.Float(), 'f', decimals, 64)
			if strings.Trim(v.shown, "-0.") == "" {
				v.shown = strings.TrimPrefix(v.shown, "-")
			}
			if v.bracket {
				v.shown += fmt.Sprintf("(%.0f)", max(v.se*math.Pow10(decimals), 1))
			}
		}
	}
	return t
}

// sharedDecimals returns the number of decimals that suits all of a column. None does if the column spans
// too many powers of ten, and each number then keeps its own significant digits.
func sharedDecimals(numbers []*Value) (decimals int, ok bool) {
	const widestSpan = 3    // powers of ten
	var needed, noisy []int // decimals
	largest, shown := 0, 0  // the decimals that the largest number needs, and the most that any shows
	var size float64
	for _, v := range numbers {
		if strings.Contains(v.shown, "e") {
			return 0, false
		}
		number, _, _ := strings.Cut(v.shown, "(")
		_, fraction, _ := strings.Cut(number, ".")
		shown = max(shown, len(fraction))
		x := math.Abs(v.Float())
		lead := int(math.Floor(math.Log10(x)))
		switch {
		case v.se > 0:
			noisy = append(noisy, len(fraction))
		case v.digits < 0:
			needed = append(needed, len(fraction))
		case x > 0:
			needed = append(needed, min(len(fraction), min(v.digits, 3)-1-lead)) // Each keeps up to three digits.
			if x > size {
				size, largest = x, v.digits-1-lead
			}
		}
	}
	if noisy != nil {
		return slices.Max(noisy), slices.Max(noisy)-slices.Min(noisy) <= widestSpan
	}
	decimals = min(shown, slices.Max(append(needed, largest, 0)))
	return decimals, shown > 0 && (size == 0 || decimals <= max(largest, 0)+widestSpan)
}
