package asymptotics

import (
	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/numeric"
)

// Under the threshold K/t, a 1/t solution needs a z with z/C(z) = K/√q∞. The
// left side has one minimum. Above it there are two roots, and the larger is stable.

// CriticalKOverT returns the law at the least K/√q∞, its Threshold, at which
// Adatron keeps learning under the rule |ω| < K/t. Below that it stalls. It needs Δ ≥ ρ.
//
// K° reproduces the myopic policy only if the myopic Z exceeds this law's Z.
func CriticalKOverT(eta, delta, flip float64) (AdatronLaw, error) {
	rho := flips(flip)
	if err := rho.validate(eta, delta); err != nil {
		return AdatronLaw{}, err
	}
	if delta < float64(rho) {
		return AdatronLaw{}, rho.errCheap(delta, "a rule that stops buying them has a linear regret")
	}
	// C grows as z² up to about min(1, k/η), so the search starts below the minimum.
	z, err := rootAbove(func(z float64) float64 {
		return rho.contraction(eta, z) - z*rho.contractionSlope(eta, z)
	}, min(1, rho.clean()/eta)/10)
	if err != nil {
		return AdatronLaw{}, err
	}
	return rho.adatronLaw(eta, delta, z), nil
}

// KOverT returns the law of Adatron under the rule |ω| < K/t, given k = K/√q∞, for Δ ≥ ρ.
func KOverT(eta, delta, flip, k float64) (AdatronLaw, error) {
	rho := flips(flip)
	if !(k > 0 && numeric.Finite(k)) {
		return AdatronLaw{}, fail.Param("k", k, "must be finite and above 0")
	}
	critical, err := CriticalKOverT(eta, delta, flip)
	if err != nil {
		return AdatronLaw{}, err
	}
	if k < critical.Threshold {
		return AdatronLaw{}, fail.NoAnswer("no law at K/√q = %.7g: below the critical %.6g the threshold "+
			"shrinks faster than the error, so learning stalls and the cost is linear", k, critical.Threshold)
	}
	excess := func(z float64) float64 { return z - k*rho.contraction(eta, z) }
	if excess(critical.Z) >= 0 { // The roots have merged, to within rounding.
		return critical, nil
	}
	z, err := rootAbove(excess, critical.Z)
	if err != nil {
		return AdatronLaw{}, err
	}
	return rho.adatronLaw(eta, delta, z), nil
}

// BestKOverT returns the law of the rule |ω| < K/t with the least Cost, for
// Δ > ρ. Its Threshold is the best K/√q∞, which is always above the critical one.
func BestKOverT(eta, delta, flip float64) (AdatronLaw, error) {
	rho := flips(flip)
	critical, err := CriticalKOverT(eta, delta, flip)
	if err != nil {
		return AdatronLaw{}, err
	}
	if delta <= float64(rho) {
		return AdatronLaw{}, rho.errCheap(delta, "it pays to query everything, and no K is best")
	}
	// The cost is N/C with N the excess. This has the sign of its
	// slope, and stays positive once C has fallen through 0.
	z, err := rootAbove(func(z float64) float64 {
		excessSlope := delta - rho.likelihood(-z)
		return excessSlope*max(rho.contraction(eta, z), 0) - rho.excess(delta, z)*rho.contractionSlope(eta, z)
	}, critical.Z*(1-1e-9))
	if err != nil {
		return AdatronLaw{}, err
	}
	return rho.adatronLaw(eta, delta, max(z, critical.Z)), nil
}
