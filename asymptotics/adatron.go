package asymptotics

import (
	"math"

	"gonum.org/v1/gonum/mathext"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/numeric"
)

// AdatronLaw holds the limits as t → ∞ of Adatron under the threshold
// κ = Z √q tan θ. The norm q tends to a positive q∞, which is q0 at η = 2.
type AdatronLaw struct {
	Z float64
	C float64 // dθ/dt → −C θ²

	Error     float64 // t ε → 1/(πC)
	Threshold float64 // t κ/√q∞ → Z/C
	Queries   float64 // dQ/d ln t → c₀ Z/C
	Mistakes  float64 // dM/d ln t → c₀ (φ(Z) − ZΦ(−Z))/C
	Cost      float64 // dR/d ln t → Mistakes + Δ Queries

	LogErrorPerQuery float64 // d ln ε/dQ → −C/(c₀ Z)
}

// AdatronMyopic returns the law of Adatron under the myopic rule, whose
// Threshold is K°. There is one if 0 < Δ < ½ and C > 0, as for every η < 3.
func AdatronMyopic(eta, delta float64) (AdatronLaw, error) {
	z, err := myopicWidth(eta, delta)
	if err != nil {
		return AdatronLaw{}, err
	}
	if c := contraction(eta, z); !(c > 0) {
		i1, i2 := moments(z)
		return AdatronLaw{}, fail.NoAnswer("no law at η = %g, Δ = %g: C = %.3g is not positive, so the steps overshoot "+
			"and the error does not fall as 1/t; at this Δ it takes η < %.6g", eta, delta, c, 2*i1/i2)
	}
	return adatronLaw(eta, delta, z), nil
}

func adatronLaw(eta, delta, z float64) AdatronLaw {
	c := contraction(eta, z)
	queries, mistakes := c0*z/c, c0*missed(z)/c
	return AdatronLaw{
		Z: z, C: c, Error: 1 / (math.Pi * c), Threshold: z / c,
		Queries: queries, Mistakes: mistakes, Cost: mistakes + delta*queries, LogErrorPerQuery: -1 / queries,
	}
}

// moments returns I₁ = ∫ aφ(a) da and I₂ = ∫ a²Φ(−a) da, from 0 to z. Their
// textbook forms cancel at small z; these are sums of positive terms.
func moments(z float64) (i1, i2 float64) {
	const peak = c0 / 2 // φ(0)
	i1 = -peak * math.Expm1(-z*z/2)
	i2 = 2 * peak / 3
	if tail := numeric.NormalCDF(-z); tail > 0 {
		i2 = z*z*z*tail/3 + i2*mathext.GammaIncReg(2, z*z/2)
	}
	return i1, i2
}

// contraction returns C(z) = η c₀ (I₁ − η I₂/2).
func contraction(eta, z float64) float64 {
	i1, i2 := moments(z)
	return eta * c0 * (i1 - eta*i2/2)
}

// contractionSlope returns dC/dz.
func contractionSlope(eta, z float64) float64 {
	return eta * c0 * z * (numeric.NormalPDF(z) - eta*z*numeric.NormalCDF(-z)/2)
}

// AdatronConstantCost returns the limit of dR/dt under a constant threshold,
//
//	Δ erf(k/√2),  k = κ/√q∞ > 0,  η < 3.
//
// The error vanishes but the queries go on, so the cost is linear.
func AdatronConstantCost(eta, delta, k float64) (float64, error) {
	if err := validateScaled(eta, delta, k); err != nil {
		return 0, err
	}
	if eta >= 3 {
		return 0, errOvershoot(eta)
	}
	return delta * math.Erf(k/math.Sqrt2), nil
}

func validateScaled(eta, delta, k float64) error {
	if !(k > 0 && numeric.Finite(k)) {
		return fail.Param("k", k, "must be finite and above 0")
	}
	return validate(eta, delta)
}

func errOvershoot(eta float64) error {
	return fail.NoAnswer("no law at η = %g: for η ≥ 3 Adatron overshoots when it sees every mistake, "+
		"and its error does not fall as 1/t", eta)
}
