package asymptotics

import (
	"math"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/model"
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
	return Flips(0).growingNorm(model.Logistic{}, eta, delta)
}

// growingNorm returns the law of that form for any bounded gain, under flips.
// Mistakes and Cost are those beyond the teacher's.
func (rho Flips) growingNorm(rule model.Rule, eta, delta float64) (LogisticLaw, error) {
	z, err := rho.myopicWidth(eta, delta)
	if err != nil {
		return LogisticLaw{}, err
	}
	st := strip{Flips: rho, rule: rule, z: z}
	s := st.balance(eta, 1)
	growth := 2 * eta * s * s * st.push(s, 1)
	if st.err != nil {
		return LogisticLaw{}, st.err
	}
	if !(growth > 0) {
		return LogisticLaw{}, fail.NoAnswer("no law at η = %g, Δ = %g, ρ = %g: A = %.3g is not positive, so the flipped labels "+
			"stop the norm from growing, and the error levels off; a higher Δ buys fewer of them", eta, delta, rho, growth)
	}
	norm := math.Cbrt(1.5 * growth)
	counted := 1.5 * c0 * s / norm
	return LogisticLaw{
		Z: z, S: s, Threshold: z * s, Norm: norm, Error: s / (math.Pi * norm),
		Queries: counted * z, Mistakes: counted * rho.excess(0, z), Cost: counted * rho.excess(delta, z),
	}, nil
}
