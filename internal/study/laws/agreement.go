package laws

import (
	"math"

	"github.com/margincheck/margincheck/internal/num/stats"
)

// Agreement says whether the sides of a study agree.
type Agreement string

// The kinds of agreement, of which the first that applies is the study's.
const (
	Differ     Agreement = "differ"     // SGD is off the ODE over the same times
	TooEarly   Agreement = "early"      // the ODE has not reached the law
	Unresolved Agreement = "unresolved" // the ODE is missing, or the runs are too few to tell
	Agree      Agreement = "agree"      // the ODE has reached the law, and any runs follow the ODE
)

// Sharp is the relative tolerance within which SGD must pin some constant, for the sides to agree.
const Sharp = 0.1

// Compare returns the distance of SGD from the ODE over the same times, and the tolerance for it,
// as fractions of the ODE's value. The tolerance is the noise, at one false alarm in 1000 studies,
// plus the last step of the extrapolation in d. It is NaN if there is nothing to compare.
func (s Study) Compare(row Row) (gap, tolerance float64) {
	const falseAlarms = 1e-3
	sgd, _ := s.Extrapolated(row)
	if len(s.Ensembles) < 2 || !(sgd.SE > 0) || math.IsNaN(row.Window) {
		return math.NaN(), math.NaN()
	}
	runs := math.MaxInt
	for _, m := range row.ByDim {
		runs = min(runs, m.N())
	}
	noise := sgd.SE * stats.Critical(falseAlarms/float64(len(s.Rows)), runs)
	truncation := math.Abs(sgd.Value - row.ByDim[len(row.ByDim)-1].Mean())
	scale := math.Abs(row.Window)
	if row.Exponent {
		scale = 1
	}
	return math.Abs(sgd.Value-row.Window) / scale, (noise + truncation) / scale
}

// Agreement sums up the study.
func (s Study) Agreement() Agreement {
	resolved := len(s.Ensembles) == 0
	for _, row := range s.Rows {
		gap, tolerance := s.Compare(row)
		if gap > tolerance {
			return Differ
		}
		resolved = resolved || !row.Exponent && tolerance <= Sharp
	}
	switch {
	case len(s.Early()) > 0:
		return TooEarly
	case s.LimitErr != nil || !resolved:
		return Unresolved
	}
	return Agree
}
