package numeric

import (
	"math/big"
	"strconv"
)

// Indicator returns 1 if a condition holds, and 0 otherwise.
func Indicator(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

// Decimal returns x as its shortest decimal, exactly, so that 0.1 is one tenth. It is nil unless x is finite.
func Decimal(x float64) *big.Rat {
	exact, _ := new(big.Rat).SetString(strconv.FormatFloat(x, 'e', -1, 64))
	return exact
}
