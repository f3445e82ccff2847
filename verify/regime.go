package verify

import (
	"fmt"
	"math"
	"slices"

	"github.com/margincheck/margincheck/internal/evidence"
	"github.com/margincheck/margincheck/internal/num/stats"
)

// A study assumes many small updates, a bias in powers of 1/d, and a spread in
// d^(−1/2). This file finds the runs that are not yet in that regime.

// fewEvents is the number of events, over all runs, below which a spread is not known.
const fewEvents = 20

const sparseNote = "the runs hold too few updates for their spread to be measured; " +
	"a longer horizon, larger dimensions or more runs would settle it"

// sparse reports whether, at some dimension, a few events make up the whole spread.
func (s series) sparse() bool {
	return slices.ContainsFunc(s.rows, func(r Row) bool {
		if s.Event > 0 && !s.varies() { // The limit's check allows for rare counts.
			return false
		}
		if r.SD <= s.roundoff {
			return r.PredictedSD > s.limitError
		}
		// A sum of k equal events has the excess kurtosis 1/k. One below 2 does no harm.
		n := float64(r.Runs)
		excess := 4*(n-1)*math.Pow(r.SDError/r.SD, 2) - 2
		return excess > max(n/fewEvents, 2)
	})
}

// slowBias describes a bias that falls as a power of d, if that fits about as
// well as a + b/d does. Otherwise it returns "".
func (s series) slowBias() string {
	if slices.ContainsFunc(s.rows, func(r Row) bool { return math.Signbit(r.Bias) != math.Signbit(s.rows[0].Bias) }) {
		return ""
	}
	x, y, se := s.logLog(func(r Row) (float64, float64) { return math.Abs(r.Bias), r.SE })
	slope := stats.Coefficient(x, y, se, 1, 1)
	inverse, bias, biasSE := s.biases()
	if !(slope.Value <= min(slowestSlope, -evidence.Power*slope.SE)) ||
		stats.Misfit(x, y, se) > max(stats.Misfit(inverse, bias, biasSE), evidence.Power*evidence.Power) {
		return ""
	}
	return fmt.Sprintf("the bias falls, but as d^(%.2f) and not as 1/d, so the runs cannot be extrapolated; "+
		"they may approach the limit slowly, as from an unstable start", slope.Value)
}

// irregularSpread says why no mean at this time can be extrapolated, or returns "".
// It rests on the spread of the runs, which a wrong limit does not change.
func (s series) irregularSpread() string {
	switch {
	case s.exact():
	case s.sparse():
		if slices.ContainsFunc(s.rows, func(r Row) bool { return math.IsNaN(r.PredictedSD) }) {
			return sparseNote // Only a predicted spread makes up for events that were not seen.
		}
	case s.varies():
		if slope := s.slopeOf(spreadOf); slope.Value > lawSlope+s.z*slope.SE+s.tilt() {
			return fmt.Sprintf("the spread of %s goes as d^(%.2f) so far, not as d^(-1/2), "+
				"so the runs cannot be extrapolated; larger dimensions would settle it", s.Name, slope.Value)
		}
	}
	return ""
}
