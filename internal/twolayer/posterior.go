package twolayer

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/model"
)

// Posterior is the law of the label given the preactivations h of a fixed network.
type Posterior struct {
	*Student
	slope []float64 // of α in h: v L⁻ᵀw, which equals Ω⁻¹m/√(1 − mᵀΩ⁻¹m)
}

// NewPosterior refuses what [NewStudent] does.
func NewPosterior(n model.Network) (*Posterior, error) {
	s, err := NewStudent(n)
	if err != nil {
		return nil, err
	}
	slope := floats.ScaleTo(make([]float64, s.Units()), s.Uncertainty(), s.Signal)
	for i, row := range slices.Backward(s.Root) {
		slope[i] /= row[i]
		floats.AddScaled(slope[:i], -slope[i], row[:i])
	}
	return &Posterior{s, slope}, nil
}

// Mistake returns
//
//	P(mistake | h) = Φ(−sign(f) mᵀΩ⁻¹h/√(1 − mᵀΩ⁻¹m)),
//
// where sign(0) = −1. The myopic policy queries when this exceeds Δ.
func (p *Posterior) Mistake(h []float64) float64 { return mistake(p.Output(h), floats.Dot(p.slope, h)) }

func mistake(f, alpha float64) float64 {
	if f > 0 {
		alpha = -alpha
	}
	return max(numeric.NormalCDF(alpha), 1e-300) // Never 0, so that a free label is always bought.
}
