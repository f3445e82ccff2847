package mixture

import (
	"cmp"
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

// Edges appends the margins at which a policy changes abruptly. Margins have about the size scale.
type Edges func(dst []float64, s model.State, scale float64) []float64

// Drift sets dy under the problem's policy.
func (e *Equations) Drift(edges Edges, t float64, y, dy []float64) error {
	f, err := e.policyForces(edges, e.State(t, y))
	if err == nil {
		e.field(f, y, dy)
	}
	return err
}

// policyForces returns those at the observed margin. The policy is asked at ω = ±h, since the two labels are equally likely.
func (e *Equations) policyForces(edges Edges, s model.State) (forces, error) {
	step, err := e.stepAt(s)
	if err := cmp.Or(err, e.problem.CheckEdges(s)); err != nil {
		return forces{}, err
	}
	const damping, diffusion, queried, missed, pull = 0, 1, 2, 3, 4
	sum := make([]float64, pull+len(e.centres))
	var failure error
	everything := true
	e.breaks = e.panels(edges(e.breaks[:0], s, e.spread()), step)
	err = e.quadrature.Integrate(sum, func(u float64, out []float64) {
		h := e.width * u
		p, err := e.chance(s, h)
		var c float64
		if p > 0 {
			c, err = step.at(h)
		}
		if failure == nil {
			failure = err
		}
		if everything = everything && p == 1; p == 0 && u > 0 {
			clear(out)
			return
		}
		var density, moment float64
		for k, a := range e.centres {
			x := u - a/e.width
			part := e.weights[k] * numeric.NormalPDF(x)
			density, moment, out[pull+k] = density+part, moment+part*x, p*c*part
		}
		out[damping], out[diffusion] = p*c*moment/e.width, p*c*c*density
		out[queried], out[missed] = p*density, (1-p)*density*numeric.Indicator(u < 0)
	}, e.breaks, 1e-10)
	if failure == nil && err != nil {
		failure = margin.TooRough(s.T, err)
	}
	if everything {
		sum[queried] = 1 // and not 1 up to rounding
	}
	return forces{sum[pull:], sum[damping], sum[diffusion], sum[queried], sum[missed]}, failure
}

// spread returns the root mean square of the margin.
func (e *Equations) spread() float64 {
	square := e.width * e.width
	for k, a := range e.centres {
		square += e.weights[k] * a * a
	}
	return math.Sqrt(square)
}

func (e *Equations) chance(s model.State, h float64) (mean float64, _ error) {
	for _, omega := range [...]float64{h, -h} {
		prob := e.problem.Policy.Prob(s, omega)
		if !(0 <= prob && prob <= 1) {
			return 0, model.NewProbError(e.problem.Policy, s, omega, prob)
		}
		mean += prob / 2
	}
	return mean, nil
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
