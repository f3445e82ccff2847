package asymptotics

import (
	"math"

	"gonum.org/v1/gonum/mathext"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/numeric"
)

// AdatronLaw holds the limits as t → ∞ of Adatron under the threshold
// κ = Z √q tan θ. The norm q tends to a positive q∞, which is q0 at η = 2.
// Under flips, Mistakes and Cost are those beyond the teacher's, M − ρt and R − ρt.
type AdatronLaw struct {
	Z float64
	C float64 // dθ/dt → −C θ²

	Error     float64 // t ε → 1/(πC)
	Threshold float64 // t κ/√q∞ → Z/C
	Queries   float64 // dQ/d ln t → c₀ Z/C
	Mistakes  float64 // dM/d ln t → c₀ (k (φ(Z) − ZΦ(−Z)) − ρZ)/C
	Cost      float64 // dR/d ln t → Mistakes + Δ Queries

	LogErrorPerQuery float64 // d ln ε/dQ → −C/(c₀ Z)
}

// AdatronMyopic returns the law of Adatron under the myopic policy, whose Threshold is K°,
// when a label is flipped with the chance ρ. There is one if ρ < Δ < ½ and
//
//	C = η c₀ (k I₁ − η (k I₂ + ρz³/3)/2) > 0,
//
// as for every η < 3 without flips.
func AdatronMyopic(eta, delta, flip float64) (AdatronLaw, error) {
	rho := flips(flip)
	z, err := rho.myopicWidth(eta, delta)
	if err != nil {
		return AdatronLaw{}, err
	}
	if c := rho.contraction(eta, z); !(c > 0) {
		return AdatronLaw{}, fail.NoAnswer("no law at η = %g, Δ = %g: C = %.3g is not positive, so the steps "+
			"overshoot and the error does not fall as 1/t; here it takes η below the critical %.6g",
			eta, delta, c, rho.criticalEta(z))
	}
	return rho.adatronLaw(eta, delta, z), nil
}

func (rho flips) adatronLaw(eta, delta, z float64) AdatronLaw {
	c := rho.contraction(eta, z)
	queries, regret := c0*z/c, c0*rho.excess(delta, z)/c
	return AdatronLaw{
		Z: z, C: c, Error: 1 / (math.Pi * c), Threshold: z / c, Queries: queries,
		Mistakes: c0 * rho.excess(0, z) / c, Cost: regret, LogErrorPerQuery: -1 / queries,
	}
}

// excess returns the rate of regret under the threshold z √q tan θ, over c₀θ: the
// mistakes outside it, and what the labels inside cost beyond the teacher's mistakes.
func (rho flips) excess(delta, z float64) float64 {
	return rho.clean()*missed(z) + (delta-float64(rho))*z
}

// moments returns the pull k I₁ and the scatter k I₂ + ρz³/3 of the steps, where
// I₁ = ∫ aφ(a) da and I₂ = ∫ a²Φ(−a) da, from 0 to z. Their textbook forms cancel
// at small z; these are sums of positive terms.
func (rho flips) moments(z float64) (pull, scatter float64) {
	const peak = c0 / 2 // φ(0)
	i1, i2 := -peak*math.Expm1(-z*z/2), 2*peak/3
	if tail := numeric.NormalCDF(-z); tail > 0 {
		i2 = z*z*z*tail/3 + i2*mathext.GammaIncReg(2, z*z/2)
	}
	return rho.clean() * i1, rho.clean()*i2 + float64(rho)*z*z*z/3
}

// contraction returns C(z).
func (rho flips) contraction(eta, z float64) float64 {
	pull, scatter := rho.moments(z)
	return eta * c0 * (pull - eta*scatter/2)
}

// criticalEta returns the η at which C(z) is 0.
func (rho flips) criticalEta(z float64) float64 {
	pull, scatter := rho.moments(z)
	return 2 * pull / scatter
}

// contractionSlope returns dC/dz.
func (rho flips) contractionSlope(eta, z float64) float64 {
	return eta * c0 * z * (rho.clean()*numeric.NormalPDF(z) - eta*z*rho.likelihood(-z)/2)
}

// likelihood returns L(a) = ρ + kΦ(a), the chance of the label that gives the signed margin a.
func (rho flips) likelihood(a float64) float64 {
	return float64(rho) + rho.clean()*numeric.NormalCDF(a)
}

// constantThreshold returns the law of Adatron under a constant threshold, given k = κ/√q∞.
// The error vanishes but the queries go on, so dR/dt → Δ erf(k/√2).
func constantThreshold(eta, delta, k float64) (Law, error) {
	if eta >= 3 {
		return Law{}, errOvershoot(eta)
	}
	return Law{"The queries never thin out, so the cost is linear.", []Constant{
		{"cost_per_t", delta * math.Erf(k/math.Sqrt2)}, {"cost_exponent", 1},
	}}, nil
}

func errOvershoot(eta float64) error {
	return fail.NoAnswer("no law at η = %g: for η ≥ 3 Adatron overshoots when it sees every mistake, "+
		"and its error does not fall as 1/t", eta)
}
