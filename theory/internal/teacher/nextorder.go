package teacher

import (
	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/theory/internal/margin"
)

// Isotropic is a [System] without a spectrum, for which the mean of a step is known to order 1/d.
type Isotropic struct{ *System }

// NextOrder starts from the coordinates m and q, in which only q has a term in 1/d, since
// |x|² is correlated with the margin and the label:
//
//	F₁/q = ⟨G² [(u² − 1) L − k (sin θ/S)² a φ(a)]⟩ + γ² − 2γ ⟨G u L⟩.
//
// For a function X(y) of our coordinates, F₁ of X is ∇X·F₁ + ½ ∇²X : E[ξξᵀ]. With
// q = q0·exp(n) and m = −√q tanh z, that gives two equations for F₁ of n and z.
func (s Isotropic) NextOrder(dst []float64, covariance numeric.Triangle, drift []float64) error {
	var sum [3]float64
	terms := func(m *node, out []float64) {
		out[0], out[1], out[2] = s.student.LengthMoments(&m.Sample)
		for i := range out {
			out[i] *= m.queried
		}
	}
	if err := s.average(sum[:], 0, 1e-8, terms, s.policyRounding); err != nil {
		return err
	}
	decay, m := s.Problem.Decay, momentsOf(s.sum)
	byNorm := sum[0] - m.Square - sum[1] + sum[2] + decay*(decay-2*(m.Outward-m.Inward))

	const z, n = margin.Angle, margin.Norm
	second := func(i, j int) float64 { return covariance.At(i, j) + drift[i]*drift[j] }
	cot, cosec := s.student.Cot, s.student.Cosec
	clear(dst)
	dst[n] = byNorm - second(n, n)/2
	dst[z] = cot*cosec*(byNorm-second(n, n)/4)/2 - cot/cosec*second(z, z) - second(z, n)/2
	return nil
}
