// Package mixture holds the ODE of a student on a Gaussian mixture. In direction i
// the weights have a mean w̄ᵢ and a variance Pᵢ, and in component k the signed
// margin h is N(aₖ, s²):
//
//	aₖ = w̄·μₖ/√n,   s² = Σ vᵢ (w̄ᵢ² + Pᵢ)/n,
//	dw̄ᵢ/dt = √n Σ Uₖ μₖᵢ + (A vᵢ − γ) w̄ᵢ,   dPᵢ/dt = 2 (A vᵢ − γ) Pᵢ + D vᵢ.
//
// The directions meet only in the forces, which are means over h.
package mixture

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/internal/margin"
)

// forces are means over one sample, which is queried with the chance p and then has the step c = η g(h).
type forces struct {
	Pull      []float64 // Uₖ = πₖ E[p c]
	Damping   float64   // A = Σ πₖ E[p c (h − aₖ)]/s²
	Diffusion float64   // D = Σ πₖ E[p c²]
	Queries   float64   // dQ/dt
	Mistakes  float64   // dM/dt
}

// Equations is the ODE of one problem. Its coordinates are every w̄ᵢ, every Pᵢ, Q and M.
// It keeps the law of the margin at the last point that it observed, so it serves one goroutine.
type Equations struct {
	problem   model.Problem
	n         int
	variances []float64
	means     [][]float64
	weights   []float64 // with the sum 1 exactly

	centres []float64 // aₖ
	width   float64   // s

	// Set by setRule.
	rule    model.Rule
	eta     float64
	learner *margin.Learner
	badGain error // the first gain since then that was not finite

	breaks []float64
	// For each component, under a band.
	moments                []moments
	pull, byPull, byCentre []float64
}

// New needs a valid problem with a mixture.
func New(p model.Problem) *Equations {
	m := p.Mixture
	weights := floats.ScaleTo(make([]float64, len(m.Weights)), 1/floats.Sum(m.Weights), m.Weights)
	each := func() []float64 { return make([]float64, len(weights)) }
	return &Equations{
		problem: p, n: len(m.Variances), variances: m.Variances, means: m.Means, weights: weights,
		centres: each(), moments: make([]moments, len(weights)), pull: each(), byPull: each(), byCentre: each(),
	}
}

func (e *Equations) split(y []float64) (mean, variance, counts []float64) {
	return y[:e.n], y[e.n : 2*e.n], y[2*e.n:]
}

// Start returns the coordinates of a random direction: w̄ = 0 and P = q0.
func (e *Equations) Start() []float64 {
	y := make([]float64, 2*e.n+2)
	floats.AddConst(e.problem.Q0, y[e.n:2*e.n])
	return y
}

// norms returns q and s².
func (e *Equations) norms(y []float64) (plain, weighted float64) {
	mean, variance, _ := e.split(y)
	for i, v := range e.variances {
		square := mean[i]*mean[i] + variance[i]
		plain, weighted = plain+square, weighted+v*square
	}
	return plain / float64(e.n), weighted / float64(e.n)
}

// State returns what a policy sees, and observes the law of the margin.
func (e *Equations) State(t float64, y []float64) model.State {
	mean, _, counts := e.split(y)
	for k, row := range e.means {
		e.centres[k] = floats.Dot(mean, row) / math.Sqrt(float64(e.n))
	}
	q, square := e.norms(y)
	e.width = math.Sqrt(square)
	return model.State{T: t, Norm2: q, Queries: max(counts[0], 0), Overlap: math.NaN(), Perp: math.NaN()}
}

// check reports a state that has left the range of the formulas, or a learning rate that is not valid.
func (e *Equations) check(s model.State) error {
	_, err := e.problem.EtaAt(s.T)
	if !(e.width > 0) {
		err = fmt.Errorf("%w: the variance of the margin falls to 0 at t = %.4g", model.ErrDiverged, s.T)
	}
	return cmp.Or(margin.CheckNorm(s), err)
}

// errorRate returns Σ πₖ Φ(−aₖ/s).
func (e *Equations) errorRate() (rate float64) {
	for k, a := range e.centres {
		rate += e.weights[k] * numeric.NormalCDF(-a/e.width)
	}
	return rate
}

// SetTolerances is relative for each direction, down to the size at which it changes
// neither q nor s². Below fewQueries and fewMistakes, it is absolute for those counts.
func (e *Equations) SetTolerances(dst, y []float64, tol, fewQueries, fewMistakes float64) {
	q, square := e.norms(y)
	mean, variance, counts := e.split(y)
	for i, v := range e.variances {
		small := math.Abs(q)
		if v*small > math.Abs(square) {
			small = math.Abs(square) / v
		}
		dst[i], dst[e.n+i] = tol*(math.Abs(mean[i])+math.Sqrt(small)), tol*(math.Abs(variance[i])+small)
	}
	dst[2*e.n], dst[2*e.n+1] = tol*(math.Abs(counts[0])+fewQueries), tol*(math.Abs(counts[1])+fewMistakes)
}

// field sets dy to the drift under these forces and this decay.
func (e *Equations) field(f forces, decay float64, y, dy []float64) {
	mean, variance, _ := e.split(y)
	byMean, byVariance, counts := e.split(dy)
	for i, v := range e.variances {
		rate := f.Damping*v - decay
		byMean[i], byVariance[i] = rate*mean[i], 2*rate*variance[i]+f.Diffusion*v
	}
	for k, row := range e.means {
		floats.AddScaled(byMean, math.Sqrt(float64(e.n))*f.Pull[k], row)
	}
	counts[0], counts[1] = f.Queries, f.Mistakes
}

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

// setRule takes the rule and the rate of a state that has passed [Equations.check].
func (e *Equations) setRule(s model.State) {
	e.rule, e.badGain = e.problem.RuleAt(s), nil
	e.eta, _ = e.problem.EtaAt(s.T)
	if _, changes := e.problem.Rule.(model.Stateful); changes || e.learner == nil {
		e.learner = margin.NewLearner(model.Problem{Rule: e.rule, Eta: 1})
	}
}

// step returns c = η g(h).
func (e *Equations) step(h float64) float64 {
	gain := e.rule.Gain(h)
	if !numeric.Finite(gain) && e.badGain == nil {
		e.badGain = margin.BadGain(e.rule, h)
	}
	return e.eta * gain
}

// panels turns margins into the ends of panels of h/s that cover every component.
// They are cut at these margins, at 0, and where the gain turns.
func (e *Equations) panels(breaks []float64) []float64 {
	// A student of norm s knows the kinks and the scale of the gain in units of s.
	scales := e.learner.At(model.State{Norm2: e.width * e.width, Perp: e.width})
	for i := range breaks {
		breaks[i] /= e.width
	}
	for u := 0.0; u < panelWidth; u = scales.PanelEnd(u, margin.Farthest) {
		breaks = append(breaks, u)
	}
	for u := scales.NextKink(0); !math.IsInf(u, 1); u = scales.NextKink(u) {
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
