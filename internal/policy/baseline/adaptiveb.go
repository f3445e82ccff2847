package baseline

import (
	"math"
	"math/rand/v2"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/model"
)

// AdaptiveB queries with probability b/(b + |ω|), where b = Beta·√(1 + k) and k
// counts the queried mistakes (Cesa-Bianchi, Gentile and Zaniboni, 2006). The
// paper's factor max |x|²/d is 1 for rows of norm √d, and is left to Beta.
type AdaptiveB struct {
	Beta float64 // above 0
}

func (AdaptiveB) Blind() bool      { return true }
func (p AdaptiveB) String() string { return "adaptive-b:" + format(p.Beta) }

// Validate reports a Beta out of range.
func (p AdaptiveB) Validate() error {
	if !(0 < p.Beta && p.Beta <= 1e30) {
		return fail.Param("policy", p, "BETA must be above 0 and at most 1e30")
	}
	return nil
}

func (p AdaptiveB) Start(int, *rand.Rand) model.Selector {
	return &adaptiveBSelector{beta: p.Beta, b: p.Beta}
}

type adaptiveBSelector struct{ beta, b, mistakes float64 }

func (a *adaptiveBSelector) Prob(_ model.State, margin float64) float64 {
	return a.b / (a.b + math.Abs(margin))
}

func (a *adaptiveBSelector) Observe(_, wrong bool) {
	if wrong {
		a.mistakes++
		a.b = a.beta * math.Sqrt(1+a.mistakes)
	}
}
