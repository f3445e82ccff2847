package asymptotics

import (
	"cmp"
	"math"

	"github.com/margincheck/margincheck/internal/num/numeric"
)

// LogisticLaw holds the limits as t → ∞ of the logistic rule under the myopic
// threshold. They are conjectured (Cui, Mignacco and Mori, Conjecture E.1), not proved.
type LogisticLaw struct {
	Z float64
	S float64 // √q tan θ → S

	Threshold float64 // κ → Z S
	Norm      float64 // √q/t^(1/3)
	Error     float64 // ε t^(1/3)
	Queries   float64 // Q/t^(2/3)
	Mistakes  float64 // M/t^(2/3)
	Cost      float64 // R/t^(2/3)
}

// LogisticMyopic returns the law for 0 < Δ < ½. With g(h) = 1/(1 + eʰ) and
// integrals over a from −z to z,
//
//	η ∫ g(Sa)² Φ(a) da = S (1 − 2Δ),
//	Norm³ = 3 c₀ η S² ∫ g(Sa) (aΦ(a) + φ(a)) da.
func LogisticMyopic(eta, delta float64) (LogisticLaw, error) {
	z, err := myopicWidth(eta, delta)
	if err != nil {
		return LogisticLaw{}, err
	}
	s, err := logisticScale(eta, delta, z)
	if err != nil {
		return LogisticLaw{}, err
	}
	push, err := overStrip(z, s, func(a, gain float64) float64 { return gain * missed(-a) })
	if err != nil {
		return LogisticLaw{}, err
	}
	norm := math.Cbrt(3 * c0 * eta * s * s * push)
	counted := 1.5 * c0 * s / norm
	return LogisticLaw{
		Z: z, S: s, Threshold: z * s, Norm: norm, Error: s / (math.Pi * norm),
		Queries: counted * z, Mistakes: counted * missed(z), Cost: counted * (missed(z) + delta*z),
	}, nil
}

// logisticScale solves for S, at which the noise of the steps balances their pull.
func logisticScale(eta, delta, z float64) (float64, error) {
	var rough error
	excess := func(s float64) float64 {
		noise, err := overStrip(z, s, func(a, gain float64) float64 { return gain * gain * numeric.NormalCDF(a) })
		rough = cmp.Or(rough, err)
		return s*(1-2*delta) - eta*noise
	}
	// For a < 0 the gain exceeds ½, which keeps the root above this.
	low := eta * min(z, 1) * numeric.NormalCDF(-1) / 4
	s, err := rootAbove(excess, low)
	return s, cmp.Or(rough, err)
}

// overStrip integrates f(a, g(sa)) from −z to z. The gain turns within 40/s of 0.
func overStrip(z, s float64, f func(a, gain float64) float64) (float64, error) {
	const tolerance = 1e-13
	turn := min(40/s, z/2)
	return numeric.Integral(func(a float64) float64 { return f(a, 1/(1+math.Exp(s*a))) }, tolerance, -z, -turn, 0, turn, z)
}
