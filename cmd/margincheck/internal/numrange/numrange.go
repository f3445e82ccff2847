// Package numrange reads the ranges FROM:TO:STEP that flags and sweep files may hold.
package numrange

import (
	"errors"
	"fmt"
	"math/big"
	"strconv"
	"strings"

	"github.com/margincheck/margincheck/internal/num/numeric"
)

// decimal returns a finite number as its shortest decimal, exactly, or nil.
func decimal(text string) *big.Rat {
	x, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil {
		return nil
	}
	return numeric.Decimal(x)
}

// Expand returns the numbers of a range, with TO if a step lands on it.
// The sums are exact, so 0:1:0.1 holds 0.3 and 1.
// It returns nil for text that is not meant as a range, which starts with a number and a colon.
func Expand(text string) (numbers []float64, _ error) {
	const most = 10_000
	malformed := errors.New("must be a range FROM:TO:STEP of numbers, with FROM ≤ TO and a STEP above 0")
	parts := strings.Split(text, ":")
	if len(parts) == 1 || decimal(parts[0]) == nil {
		return nil, nil
	}
	if len(parts) != 3 {
		return nil, malformed
	}
	from, to, step := decimal(parts[0]), decimal(parts[1]), decimal(parts[2])
	if to == nil || step == nil || from.Cmp(to) > 0 || step.Sign() <= 0 {
		return nil, malformed
	}
	for next := from; next.Cmp(to) <= 0; next.Add(next, step) {
		if len(numbers) > most {
			return nil, fmt.Errorf("has more than %d steps", most)
		}
		x, _ := next.Float64()
		numbers = append(numbers, x)
	}
	return numbers, nil
}
