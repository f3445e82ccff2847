// Package twolayer holds the myopic rule of a two-layer network as a formula in
// the network's order parameters. It never sees a weight or an input: package
// network is its second side.
package twolayer

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/numeric"
)

const (
	// maxCondition is the condition number past which W counts as rank deficient.
	maxCondition = 1e10
	// rounding, times the condition number, bounds the error of 1 − μᵀΩ⁻¹μ.
	rounding = 1e-13
)

// GeLU returns h Φ(h).
func GeLU(h float64) float64 { return h * numeric.NormalCDF(h) }

// Linear returns h.
func Linear(h float64) float64 { return h }

// Student describes f = Σ aₖ σ(hₖ), with preactivations h = Wx/√d.
type Student struct {
	Readout    []float64               // a, one for each of the K units
	Activation func(h float64) float64 // σ
	Omega      *mat.SymDense           // Ω = WWᵀ/d
	Mu         []float64               // μ = Wβ/d, for a teacher with |β|² = d
}

// Posterior is the law of the teacher's field given h: normal, with mean μᵀΩ⁻¹h
// and variance 1 − μᵀΩ⁻¹μ.
type Posterior struct {
	student Student
	root    *mat.TriDense // L, with Ω = LLᵀ
	slope   []float64     // Ω⁻¹μ/√(1 − μᵀΩ⁻¹μ)
}

// NewPosterior refuses a W without full rank, and a teacher in its row space.
func NewPosterior(s Student) (*Posterior, error) {
	k := len(s.Readout)
	if k == 0 || s.Omega == nil || s.Omega.SymmetricDim() != k || len(s.Mu) != k || s.Activation == nil {
		return nil, fail.Invalid("a student needs an activation, and a readout, Ω and μ of one size K ≥ 1")
	}
	if !numeric.Finite(floats.Sum(s.Readout) + floats.Sum(s.Mu) + mat.Sum(s.Omega)) {
		return nil, fail.Invalid("the readout, Ω and μ must be finite")
	}
	// Rank does not depend on the lengths of the rows, so factor the correlations.
	length, cosines, correlation := make([]float64, k), mat.NewVecDense(k, nil), mat.NewSymDense(k, nil)
	for i := range k {
		length[i] = math.Sqrt(s.Omega.At(i, i))
		cosines.SetVec(i, s.Mu[i]/length[i])
		for j := range i + 1 {
			correlation.SetSym(i, j, s.Omega.At(i, j)/length[i]/length[j])
		}
	}
	var factor mat.Cholesky
	var solved mat.VecDense
	if !numeric.Finite(mat.Sum(correlation)) || !factor.Factorize(correlation) ||
		!(factor.Cond() < maxCondition) || factor.SolveVecTo(&solved, cosines) != nil {
		return nil, fail.NoAnswer("W does not have full rank: its %d rows are linearly dependent, to rounding", k)
	}
	variance := 1 - mat.Dot(cosines, &solved)
	if !(variance > rounding*factor.Cond()) {
		return nil, fail.NoAnswer("the teacher lies in the row space of W, to rounding, so h leaves no doubt about the label")
	}

	p := &Posterior{student: s, root: new(mat.TriDense), slope: make([]float64, k)}
	factor.LTo(p.root)
	for i := range k {
		p.slope[i] = solved.AtVec(i) / length[i] / math.Sqrt(variance)
		for j := range i + 1 {
			p.root.SetTri(i, j, length[i]*p.root.At(i, j))
		}
	}
	return p, nil
}

// Units returns K.
func (p *Posterior) Units() int { return len(p.slope) }

// Colour sets h to Lz, which has the law of the preactivations if z is standard normal.
func (p *Posterior) Colour(h, z []float64) {
	root := p.root.RawTriangular()
	for i := range h {
		h[i] = floats.Dot(root.Data[i*root.Stride:][:i+1], z[:i+1])
	}
}

// Output returns f.
func (p *Posterior) Output(h []float64) (f float64) {
	for k, a := range p.student.Readout {
		f += a * p.student.Activation(h[k])
	}
	return f
}

// Mistake returns
//
//	P(mistake | h) = Φ(−sign(f) μᵀΩ⁻¹h/√(1 − μᵀΩ⁻¹μ)),
//
// where sign(0) = −1. The myopic rule queries when this exceeds Δ.
func (p *Posterior) Mistake(h []float64) float64 { return p.mistake(h, p.Output(h)) }

func (p *Posterior) mistake(h []float64, f float64) float64 {
	evidence := floats.Dot(p.slope, h)
	if f > 0 {
		evidence = -evidence
	}
	return max(numeric.NormalCDF(evidence), 1e-300) // Never 0, so that a free label is always bought.
}
