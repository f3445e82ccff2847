package teacher

import (
	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/internal/margin"
)

// TrackRegret adds a coordinate only under noise. Without it the regret is the cost.
func (s *System) TrackRegret() {
	if s.Problem.Noise != (model.Noise{}) {
		s.bayes = newBayes(s.Problem.Delta, s.Problem.Noise)
	}
}

// Regret returns the cost beyond the Bayes rate, if TrackRegret came before Start.
func (s *System) Regret(t float64, y []float64) float64 {
	if s.bayes == nil {
		return s.Measure(t, y).Cost
	}
	return max(y[s.size], 0)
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
