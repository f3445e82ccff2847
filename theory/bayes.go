package theory

import (
	"math"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/model"
)

// BayesRate returns the least cost per unit of time that any policy and any student
// can have under this noise, at the price Δ ≥ 0 of a label. It is Δ for Δ ≤ ρ, and otherwise
//
//	ρ + 2k T(z, σ),   k = 1 − 2ρ,   z = max(−Φ⁻¹((Δ − ρ)/k), 0),
//
// where T is Owen's function. It is 0 without noise, and NaN for a price or noise out of range.
func BayesRate(delta float64, noise model.Noise) float64 {
	if !(delta >= 0) || noise.Validate() != nil {
		return math.NaN()
	}
	if delta <= noise.Flip {
		return delta
	}
	if noise.Sigma == 0 {
		return noise.Flip
	}
	z := -numeric.NormalQuantile(min((delta-noise.Flip)/(1-2*noise.Flip), 0.5))
	// Over s = asinh x, Owen's integrand is smooth on a scale of 1, so the quadrature cannot fail.
	owen, _ := numeric.Integral(func(s float64) float64 {
		c := math.Cosh(s)
		return math.Exp(-z*z*c*c/2) / (2 * math.Pi * c)
	}, 1e-13, 0, math.Asinh(noise.Sigma))
	return noise.Flip + 2*(1-2*noise.Flip)*owen
}
