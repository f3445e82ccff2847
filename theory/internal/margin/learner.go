package margin

import (
	"math"
	"slices"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/model"
)

// Learner is a problem, whose policy it ignores, with what is known of its gain.
// Of a rule that reads the state, nothing is known in advance.
type Learner struct {
	Problem model.Problem

	stateful     model.Stateful // the rule, or nil
	kinks        []float64      // values of |h|, in order
	polynomial   bool           // g is a low power on each side of 0, so it has no scale
	conservative bool           // g = 0 for h > 0
	slope, bound float64        // |g(h)| + |g(−h)| ≤ slope·|h|, and |g| ≤ bound; +Inf if unknown
}

// NewLearner asks the rule of a valid problem for its traits, and scans a gain that has none.
func NewLearner(p model.Problem) *Learner {
	l := &Learner{Problem: p, slope: math.Inf(1), bound: math.Inf(1)}
	l.stateful, _ = p.Rule.(model.Stateful)
	if l.stateful != nil {
		return l
	}
	if model.SameRule(p.Rule, model.Logistic{}) {
		l.bound, l.kinks = 1, []float64{}
		return l
	}
	if degree := model.GainDegree(p.Rule); degree == 0 || degree == 1 {
		right, wrong := math.Abs(p.Rule.Gain(1)), math.Abs(p.Rule.Gain(-1))
		l.polynomial, l.conservative = true, right == 0
		if degree == 0 {
			l.bound = max(right, wrong)
		} else {
			l.slope = right + wrong
		}
	}
	l.kinks = kinksOf(p.Rule, 1e-9, 1e6)
	return l
}

// kinksOf returns the values of |h| at which a gain is not smooth, in order and never
// nil. If the rule does not declare them, it scans from least to most.
func kinksOf(rule model.Rule, least, most float64) []float64 {
	found, declared := model.Kinks(rule)
	degree := model.GainDegree(rule)
	if degree != 0 && degree != 1 && (!declared || degree > 0) { // Another power may be singular at 0.
		found = numeric.SmoothPieces(nil, rule.Gain, least, most)
		found = numeric.SmoothPieces(found, rule.Gain, -least, -most)
	}
	kinks := []float64{}
	for _, h := range found {
		if h != 0 && numeric.Finite(h) {
			kinks = append(kinks, math.Abs(h))
		}
	}
	slices.Sort(kinks)
	return kinks
}

// Check returns [model.ErrDiverged] if q has left its range, and the error of a rate that has.
func (l *Learner) Check(s model.State) error {
	if l.Problem.Rate != nil {
		if _, err := l.Problem.EtaAt(s.T); err != nil {
			return err
		}
	}
	return CheckNorm(s)
}

// Student is a learner at one state. With S = √(sin²θ + σ²), the signed margin u has
// the density 2φ(u) L(a), where a = u cos θ/S and L(a) = ρ + (1 − 2ρ) Φ(a).
type Student struct {
	*Learner
	Rule             model.Rule // the one in force
	Root, Cot, Cosec float64    // √q, cot θ and 1/sin θ
	Slope            float64    // cos θ/S, which is a/u
	Clarity          float64    // sin θ/S: 1 without probit noise
	Stretch          float64    // √(1 + Slope²), the inverse of the width of φ(u) φ(a)

	rate  float64   // η/√q
	kinks []float64 // nil until those of a stateful rule are needed
}

// At needs Perp > 0. The steps are NaN where [Learner.Check] refuses the rate.
func (l *Learner) At(s model.State) Student {
	p, root := &l.Problem, math.Sqrt(s.Norm2)
	cot, cosec := s.Overlap/s.Perp, root/s.Perp
	student := Student{l, p.Rule, root, cot, cosec, cot, 1, cosec, l.eta(s.T) / root, l.kinks}
	if l.stateful != nil {
		student.Rule = l.stateful.At(s)
	}
	if sigma := p.Noise.Sigma; sigma > 0 {
		student.Clarity = 1 / math.Hypot(1, sigma*cosec)
		student.Slope = cot * student.Clarity
		student.Stretch = math.Hypot(1, student.Slope)
	}
	return student
}

func (l *Learner) eta(t float64) float64 {
	if l.Problem.Rate == nil {
		return l.Problem.Eta
	}
	if eta, err := l.Problem.EtaAt(t); err == nil {
		return eta
	}
	return math.NaN()
}

const (
	// Nearest stands for a margin just above 0, where a gain may jump.
	Nearest = 1e-100
	// Farthest is where margins end. The normal mass beyond is 4e-33.
	Farthest = 12
	// Gauss rules of 8 and 11 nodes integrate a normal density over panelWidth to about
	// 1e-9 and 1e-13. Three such panels make the bulk, with a mass of 6e-13 beyond.
	panelWidth, bulk = 2.4, 7.2
)

// NextKink returns the first kink of the gain above u, or +Inf.
func (s *Student) NextKink(u float64) float64 {
	if s.kinks == nil {
		s.kinks = kinksOf(s.Rule, 1e-6*s.Root/s.Cosec, Farthest*s.Root)
	}
	for _, h := range s.kinks {
		if kink := h / s.Root; kink > u {
			return kink
		}
	}
	return math.Inf(1)
}

// PanelEnd returns the end of a panel from u on which the integrands are smooth. It
// follows their scales: 1/Stretch, up to reach times that; 1; and the gain's own, 1/√q.
func (s *Student) PanelEnd(u, reach float64) float64 {
	const nearly = 0.99 // Rounding must not add a panel.
	stretch := 1.0
	if u*s.Stretch < nearly*reach {
		stretch = s.Stretch
	}
	width := panelWidth / stretch
	if u*stretch >= nearly*bulk {
		width *= 2
	}
	if !s.polynomial {
		width = min(width, max(panelWidth/s.Root, u))
	}
	return min(u+width, s.NextKink(u))
}
