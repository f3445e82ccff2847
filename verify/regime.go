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
	case s.Limit != nil && slices.ContainsFunc(s.rows, s.mayHideEvents):
		return sparseNote
	case s.varies():
		if slope := s.slopeOf(spreadOf); slope.Value > lawSlope+s.z*slope.SE+s.tilt() {
			return fmt.Sprintf("the spread of %s goes as d^(%.2f) so far, not as d^(-1/2), "+
				"so the runs cannot be extrapolated; larger dimensions would settle it", s.Name, slope.Value)
		}
	}
	return ""
}

// mayHideEvents reports whether runs that do not differ, and whose spread is not
// predicted, miss their limit by no more than a few events that none of them happened to see.
func (s series) mayHideEvents(r Row) bool {
	const unseen = 100 // in units of 1/d, over all runs
	return s.Event == 0 && r.SD <= s.roundoff && math.IsNaN(r.PredictedSD) &&
		math.Abs(r.Bias)*float64(r.D)*float64(r.Runs) < unseen*max(1, s.Scale)
}

// A predicted bias or spread above this share of the scale puts a dimension outside the regime.
const largeBias, largeSpread = 0.25, 0.5

func outsideRegime(d int, why string, least float64) string {
	return fmt.Sprintf("at d = %d %s, so the runs cannot be extrapolated; dimensions well above %.2g would settle it",
		d, why, least)
}

// largeCorrection says that the theory itself expects the runs to be far from the limit, or returns "".
func (s series) largeCorrection() string {
	r := s.rows[0]
	d, bias, spread := float64(r.D), math.Abs(r.PredictedBias)/s.Scale/largeBias, r.PredictedSD/s.Scale/largeSpread
	switch {
	case s.Event > 0: // A count does not feed back into the ODE, except through a switch, which has its own caveat.
	case bias > 1:
		return outsideRegime(r.D, "the predicted bias of "+s.Name+" is not small", d*bias)
	case spread > 1:
		return outsideRegime(r.D, "the predicted spread of "+s.Name+" is not small", d*spread*spread)
	}
	return ""
}

// stillClosing describes a mean whose last step towards the limit is longer than
// even a bias in d^(−1/2) would take, given the step before it. Otherwise it returns "".
func (s series) stillClosing() string {
	if len(s.rows) < 3 || s.Limit == nil {
		return ""
	}
	s.rows = s.rows[len(s.rows)-3:]
	x, y, se := s.biases()
	towards := -math.Copysign(1, y[2])
	first, second := towards*(y[1]-y[0]), towards*(y[2]-y[1])
	ratio := (math.Sqrt(x[1]) - math.Sqrt(x[2])) / (math.Sqrt(x[0]) - math.Sqrt(x[1]))
	if second <= max(ratio*first, 0) || second <= s.z*math.Hypot(se[1], se[2])+s.Rounding*(x[1]+x[2]) {
		return ""
	}
	return fmt.Sprintf("the bias goes %.2g, %.2g, %.2g as d grows, which is no expansion in 1/d yet; "+
		"larger dimensions would settle it", y[0], y[1], y[2])
}

// overshoot describes an extrapolation that misses the limit on a side where the runs at the largest
// d do not, as when a bias vanishes faster than any power. Otherwise it returns "".
func (s series) overshoot(gap float64) string {
	_, y, se := s.biases()
	if last := len(y) - 1; y[last]*math.Copysign(1, gap) > min(s.z, evidence.Power)*se[last] {
		return ""
	}
	return fmt.Sprintf("only the extrapolation misses the limit, and not the runs at d = %d; "+
		"larger dimensions would settle it", s.last().D)
}
