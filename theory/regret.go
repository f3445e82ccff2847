package theory

import (
	"math"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/internal/margin"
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
	z, end := newBayes(delta, noise).z, math.Asinh(noise.Sigma)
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

// bayes is the teacher under the myopic policy, which queries where |u| < zσ.
type bayes struct {
	model.Noise
	surplus float64   // Δ − ρ
	z       float64   // +Inf if it queries everything
	breaks  []float64 // where its cost bends, and the scale on which that varies
}

func newBayes(delta float64, noise model.Noise) *bayes {
	b := &bayes{Noise: noise, surplus: delta - noise.Flip}
	b.z = -numeric.NormalQuantile(min(max(b.surplus/(1-2*noise.Flip), 0), 0.5))
	for _, a := range [...]float64{b.z, 3, 7, margin.Farthest} {
		if u := a * noise.Sigma; 0 < u && u < margin.Farthest {
			b.breaks = append(b.breaks, u)
		}
	}
	return b
}

var gapRule = numeric.Gauss(3)

// excess returns what the samples of a node cost beyond min(Δ, the teacher's chance
// of a mistake at that margin). It adds terms of one sign, so that nothing cancels.
func (b *bayes) excess(s *margin.Student, m *node) float64 {
	waste, worse := b.surplus, m.Tail // Δ, and the student's chance of a mistake, less the teacher's
	if b.Sigma > 0 {
		k, a := 1-2*b.Flip, m.U/b.Sigma
		tail := k * numeric.NormalCDF(-a)
		waste, worse = waste-tail, worse-tail
		// The gap is u/σ − u cos θ/S. Where it is small, the density is integrated across it.
		gap := a * s.Clarity * s.Clarity * (1 + b.Sigma*b.Sigma) / (1 + b.Sigma*s.Slope)
		if s.Slope > 0 && gap*(1+a) < 0.01 {
			worse = 0
			for j, node := range gapRule.Nodes {
				worse += k * gap * gapRule.Weights[j] * numeric.NormalPDF(a-gap*node)
			}
		}
	}
	return m.queried*max(waste, 0) + m.skipped*(worse+max(-waste, 0))
}
