package model

import (
	"fmt"
	"math"
)

// Rate changes the learning rate with time: the step at time t has the rate
// Eta·Factor(t). One that jumps should be [Timed] too.
type Rate interface {
	// Factor must be pure, finite and at least 0.
	Factor(t float64) float64
}

// Anneal is the [Rate] with the factor (1 + t/τ)^(−Power).
type Anneal struct {
	Tau   float64 // τ > 0
	Power float64 // at least 0
}

// Factor returns (1 + t/τ)^(−Power).
func (r Anneal) Factor(t float64) float64 { return math.Pow(1+t/r.Tau, -r.Power) }

// NextJump returns +Inf, since the factor is smooth.
func (Anneal) NextJump(float64) float64 { return math.Inf(1) }

func (r Anneal) String() string {
	if r.Power == 1 {
		return fmt.Sprintf("anneal:%g", r.Tau)
	}
	return fmt.Sprintf("anneal:%g,%g", r.Tau, r.Power)
}

// Validate reports a τ or a power out of range.
func (r Anneal) Validate() error {
	return require(positive(r.Tau) && nonNegative(r.Power), "eta-schedule", r,
		"TAU must be above 0, and POWER at least 0")
}

// EtaAt returns the learning rate at time t, or a [*ParamError] if the
// problem's Rate gives one that is negative, NaN or past 1e30.
func (p Problem) EtaAt(t float64) (float64, error) {
	if p.Rate == nil {
		return p.Eta, nil
	}
	eta := p.Eta * p.Rate.Factor(t)
	if !(0 <= eta && eta <= maxScale) {
		var cause string
		if f, ok := p.Rate.(explained); ok {
			cause = f.Explain(State{T: t}, 0)
		}
		reason := fmt.Sprintf("the rate is %.6g at t = %.6g%s, and must be from 0 to 1e30", eta, t, because(cause))
		return 0, require(false, "eta-schedule", p.Rate, reason)
	}
	return eta, nil
}
