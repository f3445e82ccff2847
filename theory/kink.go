package theory

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/internal/num/ode"
)

// roughnessShift is the share of √Σ over which the drift is probed for a kink or a jump.
const roughnessShift = 1e-6

// checkSmooth stalls a solution whose path runs along a kink of the drift, as that of |s| does while s rests
// at 0. Runs scatter to both sides of it, so they are not Gaussian, and their mean is off by O(1/√d).
// A path that only crosses a kink was not on it a moment before.
func (c *covarianceODE) checkSmooth(t float64, y []float64) error {
	const moment = 1e-4
	step := make([]float64, c.size)
	for i := range step { // The uneven weights keep it from being parallel to a kink.
		step[i] = roughnessShift * (2 + math.Sin(float64(i))) * math.Sqrt(math.Abs(c.sigma(y).At(i, i)))
	}
	isKink := func(power float64) bool { return math.Abs(power-1) < 0.03 }
	x, drift := y[:c.size], make([]float64, c.size)
	if !slices.ContainsFunc(c.bendPowers(t, x, step, drift), isKink) {
		return nil
	}
	earlier := floats.AddScaledTo(make([]float64, c.size), x, -moment*t, drift)
	if !slices.ContainsFunc(c.bendPowers(t-moment*t, earlier, step, drift), isKink) {
		return nil
	}
	return &ode.StallError{T: t}
}

// straddles reports whether a coordinate of a run in dimension d need only stray by two standard
// deviations to cross a declared switch, at which the drift does have a kink or a jump.
func (c *covarianceODE) straddles(t float64, y []float64) bool {
	x, isRough := y[:c.size], func(power float64) bool { return power < 1.5 }
	here := c.switchesAt(nil, t, x)
	for i := range x {
		spread, moved := math.Sqrt(math.Abs(c.sigma(y).At(i, i))), slices.Clone(x)
		crossed := func(deviations float64) float64 {
			moved[i] = x[i] + deviations*spread/math.Sqrt(float64(c.d))
			return numeric.Indicator(!ode.SameSide(here, c.switchesAt(nil, t, moved)))
		}
		for _, end := range [...]float64{-2, 2} {
			// The search leaves moved on the switch.
			if _, _, found := numeric.Jump(crossed, 0, end, 0, crossed(end)); !found {
				continue
			}
			step, drift := make([]float64, c.size), make([]float64, c.size)
			step[i] = roughnessShift * spread
			if slices.ContainsFunc(c.bendPowers(t, moved, step, drift), isRough) {
				return true
			}
		}
	}
	return false
}

// bendPowers sets the drift at x. For each rate whose second difference is more than rounding, it returns the power
// of the step with which that grows: 2 if the rate is smooth, 1 at a kink and 0 at a jump.
func (c *covarianceODE) bendPowers(t float64, x, step, drift []float64) (powers []float64) {
	const longer = 8
	failed := c.Drift(t, x, drift) != nil
	secondDifference := func(length float64) []float64 {
		moved, dy := make([]float64, c.size), make([]float64, c.size)
		sum := floats.ScaleTo(make([]float64, c.size), -2, drift)
		for _, offset := range [...]float64{-length, length} {
			failed = failed || c.Drift(t, floats.AddScaledTo(moved, x, offset, step), dy) != nil
			floats.Add(sum, dy)
		}
		return sum
	}
	var short []float64 // taken only if it is needed
	for i, long := range secondDifference(longer) {
		if math.Abs(long) < 1e-8*math.Abs(drift[i])+1e-12/(1+t) {
			continue
		}
		if short == nil {
			short = secondDifference(1)
		}
		powers = append(powers, math.Log(long/short[i])/math.Log(longer))
	}
	if failed { // The solver reports that if the path itself runs into it.
		return nil
	}
	return powers
}
