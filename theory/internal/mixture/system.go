package mixture

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/internal/margin"
)

// Covered holds the features of a problem that a [System] implements.
const Covered = model.Mixed | model.Decaying | model.VaryingRate | model.StatefulRule | model.SlowMemory

// System is the [Equations] under the policy of their problem, whose variables follow the other coordinates.
type System struct {
	*Equations
	*margin.Averager
	node          node
	scaled, peaks []float64 // for each component, aₖ/s and πₖ φ(0)

	state  model.State // of the last linearisation
	forces forces      // of the last drift
}

// NewSystem needs a valid problem with a mixture.
func NewSystem(p model.Problem) *System {
	s := &System{Equations: New(p)}
	s.Averager = margin.NewAverager(p, 2*s.n+2)
	each := func() []float64 { return make([]float64, len(s.centres)) }
	s.node.x, s.node.density, s.scaled = each(), each(), each()
	s.peaks = floats.ScaleTo(each(), numeric.NormalPDF(0), s.weights)
	return s
}

func (s *System) Start() []float64 { return s.Variables.AppendStart(s.Equations.Start()) }

func (s *System) State(t float64, y []float64) model.State {
	state := s.Equations.State(t, y)
	state.Memory = s.Variables.Memory(y)
	return state
}

// SetTolerances allows a hundred times the error, since hundreds of directions make a step dear.
func (s *System) SetTolerances(dst, y []float64, tol, fewQueries, fewMistakes float64) {
	s.Equations.SetTolerances(dst, y, 100*tol, fewQueries, fewMistakes)
	s.Variables.SetTolerances(dst, y, 100*tol, fewQueries)
}

// Measure leaves m as NaN.
func (s *System) Measure(t float64, y []float64) model.Point {
	point := s.problem.Measure(s.State(t, y), max(y[2*s.n+1], 0))
	point.Error = s.errorRate()
	return point
}

// Displace has no angle to change.
func (s *System) Displace(y []float64, _, norm, queries float64, variables model.Memory) {
	s.Variables.Displace(y, variables)
	mean, variance, counts := s.split(y)
	floats.Scale(math.Exp(norm/2), mean)
	floats.Scale(math.Exp(norm), variance)
	counts[0] += queries
}

func (s *System) Drift(t float64, y, dy []float64) error { return s.driftAt(s.State(t, y), y, dy) }

// driftAt takes the forces from a state and the observed law of the margin, and applies them at y.
func (s *System) driftAt(state model.State, y, dy []float64) error {
	rates := pull + len(s.centres)
	sum := make([]float64, rates+2*s.Variables.Len)
	everything := true
	err := s.average(sum, s.Variables.Len, state, 1e-10, func(m *node, out []float64) {
		everything = everything && m.p == 1
		density := s.setForces(out[:rates], m.p, 1-m.p)
		if s.Variables.Len > 0 {
			clear(out[rates:])
			s.Variables.AddTerms(out[rates:], m.p*density, &m.queried)
			s.Variables.AddTerms(out[rates:], (1-m.p)*density, &m.skipped)
		}
	})
	if everything {
		sum[queried] = 1 // and not 1 up to rounding
	}
	s.forces = forcesOf(sum[:rates])
	s.field(s.forces, s.problem.Decay, y, dy)
	s.Variables.SetDrift(dy, sum[rates:])
	return err
}

// The terms whose integrals are the forces. There is a pull for each component.
const damping, diffusion, queried, missed, pull = 0, 1, 2, 3, 4

// setForces sets those terms of the node, with a weight for a query and one for a skip. It returns the density.
func (s *System) setForces(out []float64, query, skip float64) float64 {
	m := &s.node
	density := floats.Sum(m.density)
	floats.ScaleTo(out[pull:], query*m.c, m.density)
	out[damping], out[diffusion] = query*m.c*floats.Dot(m.density, m.x)/s.width, query*m.c*m.c*density
	out[queried], out[missed] = query*density, skip*density*numeric.Indicator(m.h < 0)
	return density
}

func forcesOf(sum []float64) forces {
	return forces{sum[pull:], sum[damping], sum[diffusion], sum[queried], sum[missed]}
}

// node describes the samples with one signed margin h.
type node struct {
	h, p, c    float64   // p is the mean of the policy at ω = ±h, since the two labels are equally likely
	x, density []float64 // for each component, (h − aₖ)/s and πₖ φ(x)

	queried, skipped margin.RateMoments // of the variables
}

// average sets dst to the integrals of the terms over h/s. The terms must be linear in the node's densities.
// See [numeric.Quadrature] for sizes.
func (s *System) average(dst []float64, sizes int, state model.State, tol float64,
	terms func(m *node, out []float64),
) error {
	if err := s.check(state); err != nil {
		return err
	}
	edges, err := s.SetState(s.breaks[:0], state, s.spread())
	if err != nil {
		return err
	}
	s.setRule(state)
	s.breaks, s.Quadrature.Sizes = s.panels(edges), sizes
	floats.ScaleTo(s.scaled, 1/s.width, s.centres)
	err = s.Integrate(dst, func(u float64, out []float64) {
		s.describe(u)
		terms(&s.node, out)
	}, s.breaks, tol)
	return cmp.Or(s.badGain, err)
}

// describe sets the node at h = s·u.
func (s *System) describe(u float64) {
	m := &s.node
	m.h = s.width * u
	m.p, m.c = s.Chance(m.h), 0
	if s.Variables.Len > 0 {
		s.SetRates(&m.queried, true, m.h < 0)
		s.SetRates(&m.skipped, false, false)
	}
	if m.p > 0 {
		m.c = s.step(m.h)
	} else if u > 0 && s.Variables.Len == 0 { // Such a sample changes nothing.
		clear(m.density)
		return
	}
	for k, centre := range s.scaled {
		x := u - centre
		m.x[k], m.density[k] = x, -x*x/2
	}
	for k, exponent := range m.density { // A loop of its own lets the processor overlap the exponentials.
		m.density[k] = math.Exp(exponent)
	}
	floats.Mul(m.density, s.peaks)
}
