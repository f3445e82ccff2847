package numeric

// Indicator returns 1 if a condition holds, and 0 otherwise.
func Indicator(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}
