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
	// Over s = asinh x, Owen's integrand is smooth on a scale of 1.
	end := math.Asinh(noise.Sigma)
	z := -numeric.NormalQuantile(min((delta-noise.Flip)/(1-2*noise.Flip), 0.5))
	const panels = 32
	rule, width, owen := numeric.Gauss(16), end/panels, 0.0
	for i := range panels {
		for j, node := range rule.Nodes {
			c := math.Cosh(width * (float64(i) + node))
			owen += width * rule.Weights[j] * math.Exp(-z*z*c*c/2) / (2 * math.Pi * c)
		}
	}
	return noise.Flip + 2*(1-2*noise.Flip)*owen
}
