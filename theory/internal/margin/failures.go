package margin

import (
	"fmt"
	"math"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/model"
)

// CheckNorm returns [model.ErrDiverged] if q has left its range.
func CheckNorm(s model.State) error {
	if 1/model.MaxNorm2 <= s.Norm2 && s.Norm2 <= model.MaxNorm2 {
		return nil
	}
	return fmt.Errorf("%w: q leaves the range from %.0e to %.0e at t = %.4g; try a smaller η or horizon",
		model.ErrDiverged, 1/model.MaxNorm2, model.MaxNorm2, s.T)
}

// TooRough reports that the quadrature over the margin failed at time t.
func TooRough(t float64, cause error) error {
	return fail.NoAnswer("at t = %.6g the policy or the rule is too rough in the margin: %w; "+
		"simulate can run it", ShownTime(t), cause)
}

// ShownTime undoes the solver's start one float after 0.
func ShownTime(t float64) float64 {
	if t == math.SmallestNonzeroFloat64 {
		return 0
	}
	return t
}
