package model

import (
	"fmt"
	"math"
	"slices"
)

// The limits on a [Mixture].
const maxComponents, maxDirections = 256, 1 << 16

// Mixture is a law of z = yx that takes the place of the teacher. In n
// directions, z comes from component k with the chance Weights[k], as
// N(Means[k], diag Variances). At d = rn each direction is repeated r times, and
// the means are divided by √r.
//
// There is no m, so only a [Blind] policy runs. The error is P(w·z < 0), and q is |w|²/d.
type Mixture struct {
	Variances []float64   // n ≤ 65536 values, at least 0 and not all 0
	Weights   []float64   // up to 256 values, at least 0, with the sum 1
	Means     [][]float64 // n values for each weight
}

func (m Mixture) String() string {
	return fmt.Sprintf("of %d × %d means", len(m.Weights), len(m.Variances))
}

// Dimension returns the least d ≥ least in which a valid mixture can be simulated: a multiple of n.
func (m Mixture) Dimension(least int) int {
	n := len(m.Variances)
	return (least + n - 1) / n * n
}

// needsNoTeacher refuses, on a mixture, any of these parts of a problem that is set and is not [Blind].
func (p Problem) needsNoTeacher(kind string, parts ...any) error {
	for _, part := range parts {
		if p.Mixture != nil && part != nil && !IsBlind(part) {
			return require(false, "mixture", p.Mixture,
				"it has no teacher, so it needs a blind "+kind+", and this one may read m or the error")
		}
	}
	return nil
}

// Validate reports shapes that do not fit, or a value out of range.
func (m Mixture) Validate() error {
	outside := func(values []float64, least float64) bool {
		return slices.ContainsFunc(values, func(x float64) bool { return !(least <= x && x <= maxScale) })
	}
	var total float64
	for _, weight := range m.Weights {
		total += weight
	}
	var reason string
	switch {
	case len(m.Variances) > maxDirections || len(m.Weights) > maxComponents:
		reason = fmt.Sprintf("it may have at most %d components and %d directions", maxComponents, maxDirections)
	case len(m.Variances) == 0 || outside(m.Variances, 0) || slices.Max(m.Variances) == 0:
		reason = "the variances must be from 0 to 1e30, with at least one above 0"
	case outside(m.Weights, 0) || math.Abs(total-1) > 1e-6:
		reason = fmt.Sprintf("the weights must be at least 0 and sum to 1, and their sum is %g", total)
	case len(m.Means) != len(m.Weights) ||
		slices.ContainsFunc(m.Means, func(row []float64) bool { return len(row) != len(m.Variances) }):
		reason = "the means need one row for each weight, with one value for each variance"
	case slices.ContainsFunc(m.Means, func(row []float64) bool { return outside(row, -maxScale) }):
		reason = "each mean must be at most 1e30 in size"
	}
	return require(reason == "", "mixture", m, reason)
}
