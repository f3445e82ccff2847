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
	variables     *margin.Variables
	switches      margin.Switches
	quadrature    numeric.Quadrature
	node          node
	work          int64
	scaled, peaks []float64 // for each component, aₖ/s and πₖ φ(0)

	state  model.State // of the last linearisation
	forces forces      // of the last drift
}

// NewSystem needs a valid problem with a mixture.
func NewSystem(p model.Problem) *System {
	s := &System{Equations: New(p), switches: margin.SwitchesOf(p).WithSigns()}
	s.variables = margin.NewVariables(p.Policy, 2*s.n+2)
	each := func() []float64 { return make([]float64, len(s.centres)) }
	s.node.x, s.node.density, s.scaled = each(), each(), each()
	s.peaks = floats.ScaleTo(each(), numeric.NormalPDF(0), s.weights)
	return s
}

func (s *System) Start() []float64 { return s.variables.AppendStart(s.Equations.Start()) }
func (s *System) Work() int64      { return s.work }

func (s *System) State(t float64, y []float64) model.State {
	state := s.Equations.State(t, y)
	state.Memory = s.variables.Memory(y)
	return state
}

// SetTolerances allows a hundred times the error, since hundreds of directions make a step dear.
func (s *System) SetTolerances(dst, y []float64, tol, fewQueries, fewMistakes float64) {
	s.Equations.SetTolerances(dst, y, 100*tol, fewQueries, fewMistakes)
	s.variables.SetTolerances(dst, y, 100*tol, fewQueries)
}

// Measure leaves m as NaN.
func (s *System) Measure(t float64, y []float64) model.Point {
	point := s.problem.Measure(s.State(t, y), max(y[2*s.n+1], 0))
	point.Error = s.errorRate()
	return point
}

// Displace has no angle to change.
func (s *System) Displace(y []float64, _, norm, queries float64, variables model.Memory) {
	s.variables.Displace(y, variables)
	mean, variance, counts := s.split(y)
	floats.Scale(math.Exp(norm/2), mean)
	floats.Scale(math.Exp(norm), variance)
	counts[0] += queries
}

func (s *System) Drift(t float64, y, dy []float64) error { return s.driftAt(s.State(t, y), y, dy) }

// driftAt takes the forces from a state and the observed law of the margin, and applies them at y.
func (s *System) driftAt(state model.State, y, dy []float64) error {
	rates := pull + len(s.centres)
	sum := make([]float64, rates+2*s.variables.Len)
	everything := true
	err := s.average(sum, s.variables.Len, state, 1e-10, func(m *node, out []float64) {
		everything = everything && m.p == 1
		density := s.setForces(out[:rates], m.p, 1-m.p)
		if s.variables.Len > 0 {
			clear(out[rates:])
			s.variables.AddTerms(out[rates:], m.p*density, &m.queried)
			s.variables.AddTerms(out[rates:], (1-m.p)*density, &m.skipped)
		}
	})
	if everything {
		sum[queried] = 1 // and not 1 up to rounding
	}
	s.forces = forcesOf(sum[:rates])
	s.field(s.forces, s.problem.Decay, y, dy)
	s.variables.SetDrift(dy, sum[rates:])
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
	s.quadrature.Sizes = sizes
	step, err := s.stepAt(state)
	if err := cmp.Or(err, s.variables.Check(state), s.problem.CheckEdges(state)); err != nil {
		return err
	}
	edges := margin.Edges(s.breaks[:0], s.problem.Policy, state, s.spread())
	s.work += margin.EdgeWork * int64(len(edges))
	s.breaks = s.panels(edges, step)
	floats.ScaleTo(s.scaled, 1/s.width, s.centres)
	var failure error
	err = s.quadrature.Integrate(dst, func(u float64, out []float64) {
		if err := s.describe(state, &step, u); failure == nil {
			failure = err
		}
		terms(&s.node, out)
	}, s.breaks, tol)
	if failure == nil && err != nil {
		return margin.TooRough(state.T, err)
	}
	return failure
}

// describe sets the node at h = s·u.
func (s *System) describe(state model.State, step *step, u float64) (err error) {
	s.work++
	m := &s.node
	m.h, m.p, m.c = s.width*u, 0, 0
	var probs [2]float64
	for side, omega := range [...]float64{m.h, -m.h} {
		prob := s.problem.Policy.Prob(state, omega)
		if !(0 <= prob && prob <= 1) {
			return model.NewProbError(s.problem.Policy, state, omega, prob)
		}
		probs[side] = prob
	}
	m.p = (probs[0] + probs[1]) / 2
	if s.variables.Len > 0 {
		err := cmp.Or(
			s.variables.Average(&m.queried, state, m.h, probs, true, m.h < 0),
			s.variables.Average(&m.skipped, state, m.h, probs, false, false),
		)
		if err != nil {
			return err
		}
	}
	if m.p > 0 {
		m.c, err = step.at(m.h)
	} else if u > 0 && s.variables.Len == 0 { // Such a sample changes nothing.
		clear(m.density)
		return nil
	}
	for k, centre := range s.scaled {
		x := u - centre
		m.x[k], m.density[k] = x, -x*x/2
	}
	for k, exponent := range m.density { // A loop of its own lets the processor overlap the exponentials.
		m.density[k] = math.Exp(exponent)
	}
	floats.Mul(m.density, s.peaks)
	return err
}
