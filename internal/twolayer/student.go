// Package twolayer holds the law of a two-layer network's preactivations and label, as a
// formula in its order parameters. It never sees a weight or an input: package
// network is its second side.
package twolayer

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/model"
)

const (
	// maxCondition is the condition number past which W counts as rank deficient.
	maxCondition = 1e10
	// rounding, times the condition number, bounds the error of 1 − mᵀΩ⁻¹m.
	rounding = 1e-13
)

// Student is a network in the coordinates (L, w), where LLᵀ = Ω − mmᵀ and m = Lw. Any
// values with a positive diagonal are valid, and a small error keeps its digits.
// With v = 1/√(1 + |w|²) and a standard normal z, the preactivations are
//
//	h = L (I + wwᵀ v/(1 + v)) z,
//
// and given h the teacher's label is +1 with probability Φ(w·z).
type Student struct {
	Readout []float64
	Unit    func(h float64) (value, slope float64) // σ and σ′
	Root    [][]float64                            // L, where row i has i + 1 entries
	Signal  []float64                              // w
}

// NewStudent returns a network at its start. It refuses a W without full rank, and a teacher in its row space.
func NewStudent(n model.Network) (*Student, error) {
	overlaps, gram := n.Start()
	if err := checkRank(overlaps, gram); err != nil {
		return nil, err
	}
	var factor mat.Cholesky
	if gram.SymRankOne(gram, -1, overlaps); !factor.Factorize(gram) {
		return nil, errTeacherInSpan
	}
	s := &Student{Readout: n.Readout, Unit: activations[n.Activation], Signal: make([]float64, n.Units())}
	for i := range n.Units() {
		s.Root = append(s.Root, mat.Col(nil, i, factor.RawU())[:i+1])
	}
	s.Whiten(s.Signal, overlaps.RawVector().Data)
	return s, nil
}

var errTeacherInSpan = fail.NoAnswer("the teacher lies in the row space of W, to rounding, so h determines the label")

func checkRank(overlaps *mat.VecDense, gram *mat.SymDense) error {
	// Rank does not depend on the lengths of the rows, so factor the correlations.
	units := overlaps.Len()
	length, cosines, correlation := make([]float64, units), mat.NewVecDense(units, nil), mat.NewSymDense(units, nil)
	for i := range units {
		length[i] = math.Sqrt(gram.At(i, i))
		cosines.SetVec(i, overlaps.AtVec(i)/length[i])
		for j := range i + 1 {
			correlation.SetSym(i, j, gram.At(i, j)/length[i]/length[j])
		}
	}
	var factor mat.Cholesky
	var solved mat.VecDense
	if !numeric.Finite(mat.Sum(correlation)) || !factor.Factorize(correlation) ||
		!(factor.Cond() < maxCondition) || factor.SolveVecTo(&solved, cosines) != nil {
		return fail.NoAnswer("W does not have full rank: its %d rows are linearly dependent, to rounding", units)
	}
	if !(1-mat.Dot(cosines, &solved) > rounding*factor.Cond()) {
		return errTeacherInSpan
	}
	return nil
}

// Units returns K.
func (s *Student) Units() int { return len(s.Readout) }

// Uncertainty returns v, the standard deviation of the teacher's field given h.
func (s *Student) Uncertainty() float64 { return 1 / math.Sqrt(1+floats.Dot(s.Signal, s.Signal)) }

// Colour sets h to the preactivations at z, and returns α = w·z.
func (s *Student) Colour(h, z []float64) (alpha float64) {
	v := s.Uncertainty()
	alpha = floats.Dot(s.Signal, z)
	floats.AddScaledTo(h, z, alpha*v/(1+v), s.Signal)
	for i := len(h) - 1; i >= 0; i-- {
		h[i] = floats.Dot(s.Root[i], h[:i+1])
	}
	return alpha
}

// Whiten sets dst to L⁻¹x. The two may be one slice.
func (s *Student) Whiten(dst, x []float64) {
	for i, row := range s.Root {
		rest := x[i]
		for j, known := range dst[:i] {
			rest -= row[j] * known
		}
		dst[i] = rest / row[i]
	}
}

// Output returns f.
func (s *Student) Output(h []float64) (f float64) {
	for k, a := range s.Readout {
		value, _ := s.Unit(h[k])
		f += a * value
	}
	return f
}

// Overlaps returns m and Ω.
func (s *Student) Overlaps() (m []float64, gram [][]float64) {
	for _, row := range s.Root {
		m = append(m, floats.Dot(row, s.Signal[:len(row)]))
		gram = append(gram, make([]float64, s.Units()))
	}
	for i, row := range s.Root {
		for j, other := range s.Root[:i+1] {
			gram[i][j] = m[i]*m[j] + floats.Dot(row[:j+1], other)
			gram[j][i] = gram[i][j]
		}
	}
	return m, gram
}
