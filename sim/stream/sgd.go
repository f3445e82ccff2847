package stream

import (
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/margincheck/margincheck/internal/fail"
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
	learner     model.Problem
	policy      model.Policy
	selector    model.Selector    // the policy again, if it is adaptive
	remembering model.Remembering // the policy again, if it has variables
	teacher     []float64         // nil unless the policy or the rule reads it

	w         []float64
	scaleFree bool // the gain has degree 1
	exponent  int
	scale     float64 // 2^exponent, held within 2^±maxExponent
	state     model.State
}

// maxExponent keeps the margin and q that a policy reads finite and above zero.
const maxExponent = 450

func newSGD(m Method, l Learner, d int, teacher []float64, seed uint64) *sgd {
	s := &sgd{learner: l.Problem(1), policy: m.Policy, w: l.weights(d, teacher, rng.New(seed, weightsKey))}
	_, stateful := l.Rule.(model.Stateful)
	s.scaleFree = !stateful && model.GainDegree(l.Rule) == 1
	s.state.Overlap, s.state.Perp = math.NaN(), math.NaN()
	s.state.Memory = model.StartMemory(m.Policy)
	if s.state.Memory != nil {
		s.remembering = m.Policy.(model.Remembering)
	}
	if m.Adaptive != nil {
		s.selector = m.Adaptive.Start(d, rand.New(rng.New(seed, selectorKey)))
		s.policy = s.selector
	}
	if !m.blind() || l.readsTeacher() {
		s.teacher = teacher
	}
	s.measure()
	return s
}

func (s *sgd) see(block []sample, run *Run, allowed int) error {
	d := float64(len(s.w))
	root := math.Sqrt(d)
	for _, row := range block {
		stored := floats.Dot(s.w, row.x) / root
		s.state.T = float64(row.index) / d
		margin := s.scale * stored
		if margin == 0 {
			// A block that starts at a margin of 0 is an inner threshold, so it must query at w = 0 too.
			if _, scheduled := s.policy.(model.Schedule); scheduled {
				margin = math.SmallestNonzeroFloat64
			}
		}
		prob := s.policy.Prob(s.state, margin)
		if !(0 <= prob && prob <= 1) {
			return model.NewProbError(s.policy, s.state, margin, prob)
		}
		queried, wrong := row.coin < prob && run.Queries < allowed, row.label*stored <= 0
		if s.selector != nil {
			s.selector.Observe(queried, queried && wrong)
		}
		if s.remembering != nil {
			if err := model.Remember(s.remembering, s.state, margin, queried, queried && wrong, len(s.w)); err != nil {
				return err
			}
		}
		var step float64
		if queried {
			var err error
			if step, err = s.step(row.label * stored); err != nil {
				return err
			}
			run.Queries++
			s.state.Queries = float64(run.Queries) / d
		} else if wrong {
			run.Mistakes++
		}
		if s.learner.Decay != 0 {
			floats.Scale(1-s.learner.Decay/d, s.w)
		} else if step == 0 {
			continue
		}
		floats.AddScaled(s.w, step*row.label/root, row.x)
		s.measure()
		if !numeric.Finite(s.state.Norm2) {
			return fmt.Errorf("%w: q overflowed at t = %.4g; try a smaller η", model.ErrDiverged, s.state.T)
		}
	}
	return nil
}

// step returns η g(h) at the present state.
func (s *sgd) step(h float64) (float64, error) {
	gain := s.learner.RuleAt(s.state).Gain(h)
	if !numeric.Finite(gain) {
		return 0, fail.Invalid("the rule's gain is %g at t = %.6g and h = %.6g: it must be finite",
			gain, s.state.T, s.scale*h)
	}
	eta, err := s.learner.EtaAt(s.state.T)
	return eta * gain, err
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
