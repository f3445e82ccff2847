package teacher

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/internal/num/ode"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/internal/margin"
)

// Linearise takes finite differences along the axes and the variables. No policy reads M, so that column is 0.
func (s *System) Linearise(dst *ode.Jacobian, t float64, y, drift []float64) error {
	const shift = 1e-4
	var sums int
	if s.spectrum != nil {
		sums = len(margin.Sums{})
	}
	dst.Reset(len(y), margin.Axes, sums+s.variables.Len)
	moved := slices.Clone(y)
	hubs := []margin.Hub{
		{Value: &moved[margin.Angle], Shift: shift, Column: dst.Columns[margin.Angle]},
		{Value: &moved[margin.Norm], Shift: shift, Column: dst.Columns[margin.Norm]},
		{Value: &moved[margin.Queries], Shift: shift * y[margin.Queries], Column: dst.Columns[margin.Queries]},
	}
	hubs = append(hubs, s.variables.Hubs(dst, y, moved[s.variables.First:], shift)...)
	closing := s.switches.Differentiate(hubs, margin.FirstDerivative, margin.Queries,
		func() model.State { return s.State(t, moved) },
		func(state model.State, _ float64, dy []float64) error { return s.DriftAt(state, moved, dy) })
	if closing != nil && !errors.Is(closing, margin.ErrBandCloses) {
		return closing
	}
	if err := s.Drift(t, y, drift); err != nil {
		return err
	}
	if s.spectrum != nil {
		s.spectrum.Linearise(dst, &s.student, momentsOf(s.sum), y)
	}
	return closing
}

// Structured is the [System] of a spectrum, whose implicit steps take time linear in the number of groups.
type Structured struct{ *System }

func (Structured) ImplicitCost() float64 { return 0 }

func (s Structured) Jacobian(t float64, y []float64, dst *ode.Jacobian) error {
	if err := s.Linearise(dst, t, y, make([]float64, len(y))); !errors.Is(err, margin.ErrBandCloses) {
		return err
	}
	return nil
}

// StartCovariance adds nothing: a run starts at exactly m0 and q0.
func (*System) StartCovariance(numeric.Triangle) {}

func (s *System) StepCovariance(dst numeric.Triangle, y, drift []float64) error {
	var products [6]float64
	sum := make(numeric.Triangle, len(products))
	if s.spectrum == nil {
		sum = sum[:numeric.TriangleSize(2)]
	}
	terms := func(m *node, out []float64) {
		s.student.SecondMoments(&products, &m.Sample)
		floats.ScaleTo(out, m.queried, products[:len(out)])
	}
	rounding := func(out []float64) bool {
		s.student.SecondMomentSizes(&products, &s.node.Sample)
		floats.ScaleTo(out, s.node.rounding(), products[:len(out)])
		return true
	}
	if err := s.average(sum, 0, 1e-8, terms, rounding); err != nil {
		return err
	}
	clear(dst)
	if s.spectrum == nil {
		copy(dst, sum)
	} else {
		s.addGroups(dst, sum, y)
	}
	mean := slices.Clone(drift)
	mean[margin.Norm] += 2 * s.Problem.Decay // Decay is certain.
	// The weights move only on a query, and a mistake counts only without one.
	for i, rate := range mean[:s.variables.First] {
		if i == margin.Mistakes {
			dst.Add(i, i, rate)
		} else {
			dst.Add(i, margin.Queries, rate)
		}
	}
	if s.variables.Len > 0 {
		if err := s.addVariables(dst, y); err != nil {
			return err
		}
	}
	dst.AddPair(-0.5, mean, mean)
	return nil
}

// addGroups adds the mean square of a step under a spectrum. The part of a step that the margin and the label
// decide is linear in the three numbers of [margin.Student.SecondMoments], whose mean products are given.
func (s *System) addGroups(dst, products numeric.Triangle, y []float64) {
	// Each of these moments makes one of the three numbers 1, and the others 0.
	units := [...]margin.Moments{
		{Tangential: -1 / s.student.Cosec},
		{Outward: 0.5},
		{Tangential: s.student.Cot / 2, Inward: 0.5, Square: 1},
	}
	responses := make([][]float64, len(units))
	for k, unit := range units {
		responses[k] = make([]float64, s.size)
		s.moveWeights(responses[k], unit, y)
	}
	dst.AddCongruent(products, responses)
	s.spectrum.Scatter(dst, &s.student, momentsOf(s.sum), y)
}

func (s *System) Gradient(q model.Quantity, t float64, y []float64) []float64 {
	return s.GradientAt(q, s.State(t, y))
}

// GradientAt is Gradient at a given state.
func (s *System) GradientAt(q model.Quantity, state model.State) []float64 {
	gradient := make([]float64, s.size)
	sin := state.Perp / math.Sqrt(state.Norm2)
	switch q {
	case model.Overlap:
		gradient[margin.Angle], gradient[margin.Norm] = -state.Perp*sin, state.Overlap/2
	case model.Norm2:
		gradient[margin.Norm] = state.Norm2
	case model.Error:
		gradient[margin.Angle] = sin / math.Pi
	default:
		s.variables.SetGradient(gradient, q, margin.Queries, s.Problem.Delta)
	}
	return gradient
}
