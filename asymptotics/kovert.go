package asymptotics

import (
	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/numeric"
)

// Under the threshold K/t, a 1/t solution needs a z with z/C(z) = K/√q∞. The
// left side has one minimum. Above it there are two roots, and the larger is stable.

// CriticalKOverT returns the law at the least K/√q∞, its Threshold, at which
// Adatron keeps learning under the rule |ω| < K/t. Below that it stalls.
//
// K° reproduces the myopic rule only if the myopic Z exceeds this law's Z.
func CriticalKOverT(eta, delta float64) (AdatronLaw, error) {
	if err := validate(eta, delta); err != nil {
		return AdatronLaw{}, err
	}
	// C grows as z² up to about min(1, 1/η), so the search starts below the minimum.
	z, err := rootAbove(func(z float64) float64 {
		return contraction(eta, z) - z*contractionSlope(eta, z)
	}, min(1, 1/eta)/10)
	if err != nil {
		return AdatronLaw{}, err
	}
	return adatronLaw(eta, delta, z), nil
}

// KOverT returns the law of Adatron under the rule |ω| < K/t, given k = K/√q∞.
func KOverT(eta, delta, k float64) (AdatronLaw, error) {
	if err := validateScaled(eta, delta, k); err != nil {
		return AdatronLaw{}, err
	}
	critical, err := CriticalKOverT(eta, delta)
	if err != nil {
		return AdatronLaw{}, err
	}
	if k < critical.Threshold {
		return AdatronLaw{}, fail.NoAnswer("no law at K/√q = %g: below the critical %.6g the threshold "+
			"shrinks faster than the error, so learning stalls and the cost is linear", k, critical.Threshold)
	}
	excess := func(z float64) float64 { return z - k*contraction(eta, z) }
	if excess(critical.Z) >= 0 { // The roots have merged, to within rounding.
		return critical, nil
	}
	z, err := rootAbove(excess, critical.Z)
	if err != nil {
		return AdatronLaw{}, err
	}
	return adatronLaw(eta, delta, z), nil
}

// BestKOverT returns the law of the rule |ω| < K/t with the least Cost, for
// Δ > 0. Its Threshold is the best K/√q∞, which is always above the critical one.
func BestKOverT(eta, delta float64) (AdatronLaw, error) {
	critical, err := CriticalKOverT(eta, delta)
	if err != nil {
		return AdatronLaw{}, err
	}
	if delta == 0 {
		return AdatronLaw{}, fail.NoAnswer("no best K at Δ = 0: labels are free, so it pays to query everything")
	}
	// The cost is N/C with N = φ(z) − zΦ(−z) + Δz. This has the sign of its
	// slope, and stays positive once C has fallen through 0.
	z, err := rootAbove(func(z float64) float64 {
		return (delta-numeric.NormalCDF(-z))*max(contraction(eta, z), 0) - (missed(z)+delta*z)*contractionSlope(eta, z)
	}, critical.Z*(1-1e-9))
	if err != nil {
		return AdatronLaw{}, err
	}
	return adatronLaw(eta, delta, max(z, critical.Z)), nil
}
