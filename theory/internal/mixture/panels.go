package mixture

import (
	"math"
	"slices"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/internal/margin"
)

// In units of s: a component ends at reach from its centre, with a mass of 2e-17
// beyond, and its density is smooth on a panel.
const reach, panelWidth, panelsPerComponent = 8.4, 2.4, 8

// spread returns the root mean square of the margin.
func (e *Equations) spread() float64 {
	square := e.width * e.width
	for k, a := range e.centres {
		square += e.weights[k] * a * a
	}
	return math.Sqrt(square)
}

// step is c = η g(h) at one state.
type step struct {
	rule model.Rule
	eta  float64
	// scales knows the kinks and the scale of the gain, in units of s.
	scales margin.Student
}

func (e *Equations) stepAt(s model.State) (step, error) {
	if err := e.check(s); err != nil {
		return step{}, err
	}
	rule := e.problem.RuleAt(s)
	if _, changes := e.problem.Rule.(model.Stateful); changes || e.learner == nil {
		e.learner = margin.NewLearner(model.Problem{Rule: rule, Eta: 1})
	}
	eta, err := e.problem.EtaAt(s.T)
	return step{rule, eta, e.learner.At(model.State{Norm2: e.width * e.width, Perp: e.width})}, err
}

func (s *step) at(h float64) (float64, error) {
	gain := s.rule.Gain(h)
	if !numeric.Finite(gain) {
		return 0, fail.Invalid("the rule's gain is %g at h = %g: it must be finite", gain, h)
	}
	return s.eta * gain, nil
}

// panels turns margins into the ends of panels of h/s that cover every component.
// They are cut at these margins, at 0, and where the gain turns.
func (e *Equations) panels(breaks []float64, step step) []float64 {
	for i := range breaks {
		breaks[i] /= e.width
	}
	for u := 0.0; u < panelWidth; u = step.scales.PanelEnd(u, margin.Farthest) {
		breaks = append(breaks, u)
	}
	for u := step.scales.NextKink(0); !math.IsInf(u, 1); u = step.scales.NextKink(u) {
		breaks = append(breaks, u)
	}
	for _, u := range breaks {
		breaks = append(breaks, -u)
	}
	first, last := math.Inf(1), math.Inf(-1)
	for _, a := range e.centres {
		from := math.Floor((a/e.width - reach) / panelWidth) // Components share the points of one lattice.
		for j := range panelsPerComponent + 1 {
			breaks = append(breaks, (from+float64(j))*panelWidth)
		}
		first, last = min(first, from*panelWidth), max(last, (from+panelsPerComponent)*panelWidth)
	}
	breaks = slices.DeleteFunc(breaks, func(u float64) bool { return !(first <= u && u <= last) })
	slices.Sort(breaks)
	return slices.Compact(breaks)
}
