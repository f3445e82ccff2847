package margin

import (
	"cmp"
	"math"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/model"
)

// Averager integrates over the margin, under the policy of a problem and to a tolerance.
// The caller gives the density and the terms. It reuses memory, so it serves one goroutine.
type Averager struct {
	Quadrature numeric.Quadrature
	Variables  Variables

	problem  model.Problem
	switches Switches
	even     bool // the policy is the same at ω and −ω
	work     int64

	state   model.State
	failure error      // the first in the integral in hand
	omega   float64    // the last margin
	probs   [2]float64 // of a query at ω and at −ω
}

// NewAverager needs a valid problem. The policy's variables are the coordinates from first on.
func NewAverager(p model.Problem, first int) *Averager {
	av := &Averager{Variables: newVariables(p.Policy, first), problem: p, switches: SwitchesOf(p).WithSigns()}
	_, av.even = p.Policy.(interface{ EvenInMargin() })
	return av
}

// Work returns the number of margins at which the policy has been evaluated.
func (av *Averager) Work() int64 { return av.work }

// SetState sets the state at which averages are taken, and appends the policy's [Edges] there.
func (av *Averager) SetState(edges []float64, s model.State, scale float64) ([]float64, error) {
	const edgeWork = 20 // Finding an edge counts as this many evaluations.
	if err := cmp.Or(av.Variables.check(s), av.problem.CheckEdges(s)); err != nil {
		return nil, err
	}
	av.state, edges = s, Edges(edges, av.problem.Policy, s, scale)
	av.work += edgeWork * int64(len(edges))
	return edges, nil
}

// Integrate is [numeric.Quadrature.Integrate], but returns the first failure of the integrand if there is one.
func (av *Averager) Integrate(dst []float64, f func(u float64, out []float64), breaks []float64, tol float64) error {
	av.failure = nil
	if err := av.Quadrature.Integrate(dst, f, breaks, tol); err != nil && av.failure == nil {
		return TooRough(av.state.T, err)
	}
	return av.failure
}

// Fail records a failure of the integrand.
func (av *Averager) Fail(err error) { av.failure = cmp.Or(av.failure, err) }

// Chance returns the mean of the policy at ω and −ω. It fails, and is NaN, unless both are probabilities.
func (av *Averager) Chance(omega float64) float64 {
	av.work++
	av.omega = omega
	for side, margin := range [...]float64{omega, -omega} {
		prob := av.problem.Policy.Prob(av.state, margin)
		if !(0 <= prob && prob <= 1) {
			av.Fail(model.NewProbError(av.problem.Policy, av.state, margin, prob))
			prob = math.NaN() // It ends the refinement.
		}
		av.probs[side], av.probs[1] = prob, prob
		if av.even {
			break
		}
	}
	return (av.probs[0] + av.probs[1]) / 2
}

// BadGain reports that the gain of a rule is not finite at h.
func BadGain(rule model.Rule, h float64) error {
	return fail.Invalid("the rule's gain is %g at h = %g: it must be finite", rule.Gain(h), h)
}

// TooRough reports that the quadrature over the margin failed at time t.
func TooRough(t float64, cause error) error {
	return fail.NoAnswer("at t = %.6g the policy or the rule is too rough in the margin: %w; "+
		"simulate can run it", ShownTime(t), cause)
}

// The scan of margins finds any band that holds the share ScanMass of the samples, or is scanSpacing·√q wide.
const ScanMass, scanSpacing = 1e-3, 0.02

// scanGrid holds the values of |ω|/√q at which a policy is scanned. It is geometric near 0.
var scanGrid = func() (grid []float64) {
	for u := 1e-15; u < Farthest; u += min(u/2, scanSpacing, ScanMass/(2*numeric.NormalPDF(u))) {
		grid = append(grid, u)
	}
	return grid
}()

// Edges appends the edges that a policy declares, or else scans for them. Margins have about the size scale.
func Edges(dst []float64, policy model.Policy, s model.State, scale float64) []float64 {
	if edged, ok := policy.(model.Edged); ok {
		return edged.Edges(dst, s)
	}
	return scanPolicy(scanPolicy(dst, policy, s, scale), policy, s, -scale)
}

// scanPolicy appends the margins with the sign of scale at which a policy jumps, or is very steep.
func scanPolicy(dst []float64, policy model.Policy, s model.State, scale float64) []float64 {
	prob := func(omega float64) float64 { return policy.Prob(s, omega) }
	from := scanGrid[0]
	var slope, forecast float64 // on the last cell, and on this one if it changes by the same factor
	atFrom := prob(scale * from)
	for _, to := range scanGrid[1:] {
		atTo := prob(scale * to)
		change := atTo - atFrom
		edge, found := 0.0, false
		if math.Abs(change-forecast*(to-from)) > math.Abs(change)/16 { // A cell that goes as forecast hides no jump.
			_, edge, found = numeric.Jump(prob, scale*from, scale*to, atFrom, atTo)
		}
		if found {
			dst, change = append(dst, edge), 0
		} else if from < scanSpacing && math.Abs(change) > 0.01*max(atFrom, atTo, 1e-12) {
			dst = append(dst, scale*to) // Smooth, but on a scale that the quadrature would not see.
		}
		latest := change / (to - from)
		forecast = 0
		if slope != 0 {
			forecast = latest * (latest / slope)
		}
		from, atFrom, slope = to, atTo, latest
	}
	return dst
}
