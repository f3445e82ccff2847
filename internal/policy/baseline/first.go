// Package baseline holds the first-order query rules from the literature that a
// new policy is compared with. All but [First] have memory. None reads the
// teacher. docs/stream.md gives their formulas and sources.
package baseline

import (
	"math"
	"strconv"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/model"
)

// First queries every sample before time Until, and none from then on. It is a
// control that ignores the margin.
type First struct {
	Until float64 // at least 0
}

func (p First) Prob(s model.State, _ float64) float64      { return numeric.Indicator(s.T < p.Until) }
func (First) Edges(dst []float64, _ model.State) []float64 { return dst }
func (First) Blind() bool                                  { return true }
func (p First) String() string                             { return "first:" + format(p.Until) }

func (p First) NextJump(t float64) float64 {
	if t < p.Until {
		return p.Until
	}
	return math.Inf(1)
}

func (p First) Reach(s model.State) (margin, until float64) {
	if s.T < p.Until {
		return math.Inf(1), p.Until
	}
	return 0, math.Inf(1)
}

// Validate reports a negative time.
func (p First) Validate() error {
	if !(p.Until >= 0) {
		return fail.Param("policy", p, "T0 must be at least 0")
	}
	return nil
}

func format(x float64) string { return strconv.FormatFloat(x, 'g', -1, 64) }
