package baseline

import (
	"math"
	"math/rand/v2"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/model"
)

// Halving queries when |ω| ≤ s, and halves s after Patience queries in a row on
// which the student was right (Dasgupta, Kalai and Monteleoni, 2005). The
// threshold starts at √q, as soon as the student is not zero.
type Halving struct {
	Patience float64 // a whole number, at least 1
}

func (Halving) Blind() bool      { return true }
func (p Halving) String() string { return "halving:" + format(p.Patience) }

// Validate reports a Patience that is not a positive whole number.
func (p Halving) Validate() error {
	if !(p.Patience >= 1) || p.Patience != math.Trunc(p.Patience) {
		return fail.Param("policy", p, "R must be a whole number, at least 1")
	}
	return nil
}

// SettlesBy returns the dimension from which runs approach their limit. As d grows, any
// fixed Patience lets the threshold collapse, but one halving can take 2^Patience labels.
func (p Halving) SettlesBy() float64 { return math.Exp2(p.Patience) }

func (p Halving) Start(int, *rand.Rand) model.Selector { return &halvingSelector{patience: p.Patience} }

type halvingSelector struct {
	patience, streak, threshold float64
	started                     bool
}

func (h *halvingSelector) Prob(s model.State, margin float64) float64 {
	if !h.started {
		h.threshold, h.started = math.Sqrt(s.Norm2), s.Norm2 > 0
	}
	return numeric.Indicator(math.Abs(margin) <= h.threshold)
}

func (h *halvingSelector) Observe(queried, wrong bool) {
	switch {
	case !queried:
	case wrong:
		h.streak = 0
	case h.streak+1 < h.patience:
		h.streak++
	default:
		h.streak, h.threshold = 0, h.threshold/2
	}
}
