package margin

import (
	"math"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/model"
)

// Outcome is one sign of the signed margin yω/√q = ±u.
type Outcome struct {
	Chance float64 // L(±a)
	Step   float64 // G± = η g(±√q u)/√q
}

// Sample describes the samples with one margin u ≥ 0, whose density is 2φ(u).
type Sample struct {
	U, a         float64
	Tail         float64 // (1 − 2ρ) Φ(−a), which is Wrong.Chance − ρ with all its digits
	pdf          float64 // (1 − 2ρ) φ(a) sin θ/S
	Right, Wrong Outcome
}

// Skip describes a sample whose label is not bought, and so takes no step.
func (s *Student) Skip(m *Sample, u float64) {
	flip := s.Problem.Noise.Flip
	m.U, m.a, m.pdf = u, u*s.Slope, 0
	m.Tail = (1 - 2*flip) * numeric.NormalCDF(-math.Abs(m.a))
	rare := flip + m.Tail
	m.Right, m.Wrong = Outcome{Chance: 1 - rare}, Outcome{Chance: rare}
	if m.a < 0 {
		m.Right, m.Wrong, m.Tail = m.Wrong, m.Right, 1-2*flip-m.Tail
	}
}

// Query describes a sample whose label is bought.
func (s *Student) Query(m *Sample, u float64) {
	s.Skip(m, u)
	m.pdf = (1 - 2*s.Problem.Noise.Flip) * s.Clarity * numeric.NormalPDF(m.a)
	m.Right.Step, m.Wrong.Step = s.rate*s.Rule.Gain(s.Root*u), s.rate*s.Rule.Gain(-s.Root*u)
}

// Moments are the means, over the label, that the drift is linear in. They are kept
// apart since they can cancel to rounding.
type Moments struct {
	Tangential      float64 // (G₊ + G₋)(1 − 2ρ) φ(a) sin θ/S: the step that turns the student to the teacher
	Outward, Inward float64 // u G± L(±a): the steps along the student
	Square          float64 // G₊² L(a) + G₋² L(−a)
}

// Moments returns those of one query.
func (m *Sample) Moments() Moments {
	right, wrong := m.Right.Step*m.Right.Chance, m.Wrong.Step*m.Wrong.Chance
	return Moments{
		Tangential: (m.Right.Step + m.Wrong.Step) * m.pdf,
		Outward:    m.U * right,
		Inward:     m.U * wrong,
		Square:     m.Right.Step*right + m.Wrong.Step*wrong,
	}
}

// WeightedMoments is [Sample.Moments] with a weight for each label.
func (m *Sample) WeightedMoments(right, wrong float64) Moments {
	weighted := *m
	weighted.Right.Chance *= right
	weighted.Wrong.Chance *= wrong
	mean := weighted.Moments()
	mean.Tangential = (right*m.Right.Step + wrong*m.Wrong.Step) * m.pdf
	return mean
}

// AngleDecrease is d times the expected fall of θ.
func (s *Student) AngleDecrease(m Moments) float64 { return m.Tangential - s.Cot*m.Square/2 }

// Drift returns d times the expected change along the axes [Angle] and [Norm]. It is
// linear in the moments, so it leaves out decay, which adds −2γ to the second.
func (s *Student) Drift(m Moments) (angle, norm float64) {
	return -s.Cosec * s.AngleDecrease(m), 2*(m.Outward-m.Inward) + m.Square
}

// DecreaseBound returns b such that one query has AngleDecrease ≤ b·exp(−3a²/8), or
// +Inf. For θ < π/2 the decrease is below (G₊ + G₋) φ(a) sin θ/S.
func (l *Learner) DecreaseBound(s model.State) float64 {
	switch {
	case !(s.Overlap > 0 && s.Perp > 0) || l.stateful != nil:
		return math.Inf(1)
	case l.slope < l.bound:
		return 0.485 * l.slope * l.eta(s.T) * s.Perp / s.Overlap // a φ(a) ≤ 0.485 exp(−3a²/8)
	}
	return 0.8 * l.bound * l.eta(s.T) / math.Sqrt(s.Norm2) // 2φ(a) ≤ 0.8 exp(−3a²/8)
}

// SecondMoments sets dst to the mean products of three numbers, as a lower triangle by rows:
// d times the changes along [Angle] and [Norm], and G². The sample's coordinate v towards the
// teacher, at right angles to the student, has the moments L(a), E and L(a) − aE sin θ/S,
// where E = (1 − 2ρ) φ(a) sin θ/S.
func (s *Student) SecondMoments(dst *[6]float64, m *Sample) {
	*dst = [6]float64{}
	sign := 1.0
	for _, x := range [...]Outcome{m.Right, m.Wrong} {
		// The query changes ln q by G(2u + G), and θ by G(k − v).
		k, grow, square := x.Step*s.Cot/2, 2*sign*m.U+x.Step, x.Step*x.Step
		if math.Abs(grow) < 1e-14*m.U { // A reflection, up to rounding.
			grow = 0
		}
		turn := (k*x.Chance - m.pdf) * s.Cosec
		for i, product := range [...]float64{
			((k*k+1)*x.Chance - (2*k+sign*m.a*s.Clarity)*m.pdf) * s.Cosec * s.Cosec,
			grow * turn, grow * grow * x.Chance,
			x.Step * turn, x.Step * grow * x.Chance, square * x.Chance,
		} {
			dst[i] += square * product
		}
		sign = -sign
	}
}

// SecondMomentSizes is [Student.SecondMoments] if none of its terms cancelled. They can, down
// to rounding: a reflection leaves q as it is, and twice the best step leaves the mean of θ.
func (s *Student) SecondMomentSizes(dst *[6]float64, m *Sample) {
	*dst = [6]float64{}
	for _, x := range [...]Outcome{m.Right, m.Wrong} {
		step := math.Abs(x.Step)
		angle, norm := s.Cosec*(1+math.Abs(m.a)+step*math.Abs(s.Cot)), 2*m.U+step
		for i, product := range [...]float64{
			angle * angle, angle * norm, norm * norm, angle * step, norm * step, step * step,
		} {
			dst[i] += step * step * x.Chance * product
		}
	}
}

// LengthMoments returns the means over the label of G²u², and for each sign of the signed margin its
// G² (1 − 2ρ) (sin θ/S)² a φ(a). They make the mean of G² times the sample's square in the plane
// of the student and the teacher, and are kept apart since they can cancel.
func (s *Student) LengthMoments(m *Sample) (along, right, wrong float64) {
	tilt := s.Clarity * m.a * m.pdf
	return m.U * m.U * m.Moments().Square, m.Right.Step * m.Right.Step * tilt, m.Wrong.Step * m.Wrong.Step * tilt
}
