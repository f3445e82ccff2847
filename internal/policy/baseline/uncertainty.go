package baseline

import (
	"math"
	"math/rand/v2"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/model"
)

// Strategy names one of the rules of Žliobaitė, Bifet, Pfahringer and Holmes
// (2014). Each compares the confidence c = 1/(1 + exp(−|ω|)) with a threshold θ.
type Strategy string

// The strategies.
const (
	// Fixed queries when c ≤ (1 + Budget)/2.
	Fixed Strategy = "fixed-uncertainty"
	// Variable queries when c < θ. From 1, θ is multiplied by 1 − Step after a
	// query, and otherwise by 1 + Step.
	Variable Strategy = "variable-uncertainty"
	// Randomised is Variable with θξ in place of θ, for a fresh ξ ~ N(1, Noise²).
	Randomised Strategy = "random-uncertainty"
	// Split is Variable, but queries one sample in ten with probability Budget.
	Split Strategy = "split"
)

// The defaults and constants of the strategies.
const (
	DefaultStep  = 0.01
	DefaultNoise = 1

	window      = 100 // samples over which spending is averaged
	randomShare = 0.1 // of the samples, for Split
)

// Uncertainty is a [Strategy] behind a gate: while the recent query rate is at
// least Budget, it neither queries nor moves θ.
type Uncertainty struct {
	Strategy Strategy
	Budget   float64 // in [0, 1]
	Step     float64 // in (0, 1)
	Noise    float64 // at least 0
}

func (Uncertainty) Blind() bool { return true }

func (p Uncertainty) String() string {
	text := string(p.Strategy) + ":" + format(p.Budget)
	if p.Step != DefaultStep || p.Noise != DefaultNoise {
		text += "," + format(p.Step)
	}
	if p.Noise != DefaultNoise {
		text += "," + format(p.Noise)
	}
	return text
}

// Validate reports the first parameter out of range.
func (p Uncertainty) Validate() error {
	switch {
	case !(0 <= p.Budget && p.Budget <= 1):
		return fail.Param("policy", p, "B is a share of the samples, from 0 to 1")
	case !(0 < p.Step && p.Step < 1):
		return fail.Param("policy", p, "STEP must be between 0 and 1")
	case !(p.Noise >= 0):
		return fail.Param("policy", p, "SD must be at least 0")
	}
	return nil
}

func (p Uncertainty) Start(_ int, r *rand.Rand) model.Selector {
	return &uncertaintySelector{Uncertainty: p, random: r, threshold: 1}
}

type uncertaintySelector struct {
	Uncertainty
	random    *rand.Rand
	spent     float64 // queries, discounted by 1 − 1/window for each sample since
	threshold float64
	consulted bool // the threshold decided the present sample, and so will move
}

func (u *uncertaintySelector) Prob(_ model.State, margin float64) float64 {
	u.consulted = false
	if u.spent/window >= u.Budget {
		return 0
	}
	confidence, threshold := 1/(1+math.Exp(-math.Abs(margin))), u.threshold
	switch u.Strategy {
	case Fixed:
		return numeric.Indicator(confidence <= (1+u.Budget)/2)
	case Randomised:
		threshold *= 1 + u.Noise*u.random.NormFloat64()
	case Split:
		if u.random.Float64() < randomShare {
			return u.Budget
		}
	}
	u.consulted = true
	return numeric.Indicator(confidence < threshold)
}

func (u *uncertaintySelector) Observe(queried, _ bool) {
	u.spent = u.spent*(window-1)/window + numeric.Indicator(queried)
	switch {
	case !u.consulted:
	case queried:
		u.threshold *= 1 - u.Step
	default:
		u.threshold *= 1 + u.Step
	}
}
