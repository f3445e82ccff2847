package stream

import (
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/model"
)

// sgd is a first-order student: on a query, w ← w + η g(yω) y x/√d.
//
// On real data Adatron's norm can grow or shrink exponentially, far past the
// range of float64. The update of such a rule is homogeneous in w, so its weights
// are kept as 2^exponent times a vector of modest length, which loses nothing.
type sgd struct {
	learner  Learner
	policy   model.Policy
	selector model.Selector // the policy again, if it has memory
	teacher  []float64      // nil unless the policy reads it

	w         []float64
	scaleFree bool // the gain has degree 1
	exponent  int
	scale     float64 // 2^exponent, held within 2^±maxExponent
	state     model.State
}

// maxExponent keeps the margin and q that a policy reads finite and above zero.
const maxExponent = 450

func newSGD(m Method, l Learner, w, teacher []float64, random *rng.Source) *sgd {
	s := &sgd{learner: l, policy: m.Policy, w: w, scaleFree: model.GainDegree(l.Rule) == 1}
	s.state.Overlap, s.state.Perp = math.NaN(), math.NaN()
	if m.Adaptive != nil {
		s.selector = m.Adaptive.Start(len(w), rand.New(random))
		s.policy = s.selector
	}
	if !blind(m.Policy) && !blind(m.Adaptive) {
		s.teacher = teacher
	}
	s.measure()
	return s
}

func (s *sgd) see(block []sample, count *tally) error {
	d := float64(len(s.w))
	root := math.Sqrt(d)
	for _, row := range block {
		stored := floats.Dot(s.w, row.x) / root
		s.state.T = float64(row.index) / d
		prob := s.policy.Prob(s.state, s.scale*stored)
		if !(0 <= prob && prob <= 1) {
			return &model.ProbError{T: s.state.T, Margin: s.scale * stored, Prob: prob}
		}
		queried, wrong := row.coin < prob, row.label*stored <= 0
		if s.selector != nil {
			s.selector.Observe(queried, queried && wrong)
		}
		if !queried {
			if wrong {
				count.mistakes++
			}
			continue
		}
		count.queries++
		s.state.Queries = float64(count.queries) / d
		if gain := s.learner.Rule.Gain(row.label * stored); gain != 0 {
			floats.AddScaled(s.w, s.learner.Eta*gain*row.label/root, row.x)
			if s.measure(); !numeric.Finite(s.state.Norm2) {
				return fmt.Errorf("%w: q overflowed at t = %.4g; try a smaller η", model.ErrDiverged, s.state.T)
			}
		}
	}
	return nil
}

// measure brings the state up to date with the weights.
func (s *sgd) measure() {
	const drift = 64 // powers of two by which the stored q may stray from 1
	d := float64(len(s.w))
	q := floats.Dot(s.w, s.w) / d
	if s.scaleFree {
		if _, power := math.Frexp(q); power < -drift || power > drift {
			floats.Scale(math.Ldexp(1, -power/2), s.w)
			q = math.Ldexp(q, -power/2*2)
			s.exponent += power / 2
		}
	}
	s.scale = math.Ldexp(1, min(max(s.exponent, -maxExponent), maxExponent))
	s.state.Norm2 = q * s.scale * s.scale
	if s.teacher != nil {
		overlap, perp2 := floats.Dot(s.w, s.teacher)/d, 0.0
		for i, w := range s.w {
			across := w - overlap*s.teacher[i]
			perp2 += across * across
		}
		s.state.Overlap, s.state.Perp = s.scale*overlap, s.scale*math.Sqrt(perp2/d)
	}
}

func (s *sgd) final() (weights []float64, norm2 float64) {
	norm2 = math.Ldexp(floats.Dot(s.w, s.w)/float64(len(s.w)), 2*s.exponent)
	floats.Scale(s.scale, s.w)
	return s.w, norm2
}
