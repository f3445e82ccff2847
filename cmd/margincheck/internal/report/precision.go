package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// roundAlike gives the numbers of each column one precision, as a paper's table does. It changes the table.
func (t Table) roundAlike() {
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
}

// sharedDecimals returns the number of decimals that suits all of a column. None does if the column spans
// too many powers of ten, and each number then keeps its own significant digits.
func sharedDecimals(numbers []*Value) (decimals int, ok bool) {
	const widestSpan = 3 // powers of ten
	var noisy []int      // the decimals of each number that has an error
	var shown int        // the most decimals that any number shows
	var needed int       // enough to leave each number three significant digits, and an exact one all
	var forLargest int   // enough to leave the largest number all its digits
	var largest float64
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
			needed = max(needed, len(fraction))
		case x > 0:
			needed = max(needed, min(len(fraction), min(v.digits, 3)-1-lead))
			if x > largest {
				largest, forLargest = x, max(v.digits-1-lead, 0)
			}
		}
	}
	if noisy != nil {
		return slices.Max(noisy), slices.Max(noisy)-slices.Min(noisy) <= widestSpan
	}
	decimals = min(shown, max(needed, forLargest))
	return decimals, shown > 0 && (largest == 0 || decimals <= forLargest+widestSpan)
}
