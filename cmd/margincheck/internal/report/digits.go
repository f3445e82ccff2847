package report

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// formatDigits is %g with a short exponent (1e6, 2e-5), and without one for modest numbers.
func formatDigits(x float64, digits int) string {
	if x == 0 {
		return "0"
	}
	text := strconv.FormatFloat(x, 'g', digits, 64)
	mantissa, exponent, found := strings.Cut(text, "e")
	if !found {
		return text
	}
	power, _ := strconv.Atoi(exponent)
	if 0 <= power && power < 5 {
		rounded, _ := strconv.ParseFloat(text, 64)
		return strconv.FormatFloat(rounded, 'f', -1, 64)
	}
	return mantissa + "e" + strconv.Itoa(power)
}

// formatNoisy rounds x at the first significant digit of se > 0.
func formatNoisy(x, se float64, bracket bool) string {
	const mostDigits = 7
	digit, exponent, _ := strings.Cut(strconv.FormatFloat(se, 'e', 0, 64), "e")
	place, _ := strconv.Atoi(exponent)
	lead := place
	if x != 0 {
		lead = max(place, int(math.Floor(math.Log10(math.Abs(x)))))
	}
	if lead-place >= mostDigits { // The noise is below the digits that anyone reads.
		return formatDigits(x, mostDigits)
	}
	var suffix string
	if bracket {
		suffix = "(" + digit + ")"
	}
	if place > 0 || lead < -4 {
		x, place = x/math.Pow10(lead), place-lead
		suffix += fmt.Sprintf("e%d", lead)
	}
	text := strconv.FormatFloat(x, 'f', -place, 64)
	if strings.Trim(text, "-0.") == "" {
		text = strings.TrimPrefix(text, "-")
		if !bracket && strings.HasPrefix(suffix, "e") {
			return "0"
		}
	}
	return text + suffix
}
