package margin

import (
	"math"
	"slices"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/model"
)

// Learner is a problem, whose policy it ignores, with what is known of its gain.
type Learner struct {
	Problem model.Problem

	kinks        []float64 // values of |h|, in order
	polynomial   bool      // g is a low power on each side of 0, so it has no scale
	conservative bool      // g = 0 for h > 0
	slope, bound float64   // |g(h)| + |g(−h)| ≤ slope·|h|, and |g| ≤ bound; +Inf if unknown
}

// NewLearner asks the rule of a valid problem for its traits, and scans a gain that has none.
func NewLearner(p model.Problem) *Learner {
	l := &Learner{Problem: p, slope: math.Inf(1), bound: math.Inf(1)}
	degree := model.GainDegree(p.Rule)
	kinks, declared := model.Kinks(p.Rule)
	switch {
	case degree == 0 || degree == 1:
		right, wrong := math.Abs(p.Rule.Gain(1)), math.Abs(p.Rule.Gain(-1))
		l.polynomial, l.conservative = true, right == 0
		if degree == 0 {
			l.bound = max(right, wrong)
		} else {
			l.slope = right + wrong
		}
	case model.SameRule(p.Rule, model.Logistic{}):
		l.bound = 1
	case !declared || degree > 0: // Another power may be singular at 0.
		const least, most = 1e-9, 1e6
		kinks = numeric.SmoothPieces(nil, p.Rule.Gain, least, most)
		kinks = numeric.SmoothPieces(kinks, p.Rule.Gain, -least, -most)
	}
	for _, h := range kinks {
		if h != 0 && numeric.Finite(h) {
			l.kinks = append(l.kinks, math.Abs(h))
		}
	}
	slices.Sort(l.kinks)
	return l
}

// Student is a learner at one state.
type Student struct {
	*Learner
	Root, Cot, Cosec float64 // √q, cot θ and 1/sin θ
	rate             float64 // η/√q
}

// At needs Perp > 0.
func (l *Learner) At(s model.State) Student {
	root := math.Sqrt(s.Norm2)
	return Student{l, root, s.Overlap / s.Perp, root / s.Perp, l.Problem.Eta / root}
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
	for _, h := range s.kinks {
		if kink := h / s.Root; kink > u {
			return kink
		}
	}
	return math.Inf(1)
}

// PanelEnd returns the end of a panel from u on which the integrands are smooth. It
// follows their scales: sin θ, up to reach times that; 1; and the gain's own, 1/√q.
func (s *Student) PanelEnd(u, reach float64) float64 {
	const nearly = 0.99 // Rounding must not add a panel.
	stretch := 1.0
	if u*s.Cosec < nearly*reach {
		stretch = s.Cosec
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

// Even is embedded in a costly policy of ours whose Prob is the same at ω and −ω,
// so that the ODE asks it about one sign of each margin.
type Even struct{}

func (Even) even() {}

// IsEven reports whether the policy embeds [Even].
func IsEven(p model.Policy) bool {
	_, ok := p.(interface{ even() })
	return ok
}
