package teacher

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/internal/num/ode"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/internal/margin"
)

// Linearise takes finite differences along the axes and the variables. No policy reads M, so that column is 0.
func (s *System) Linearise(dst *ode.Jacobian, t float64, y, drift []float64) (closes bool, err error) {
	const shift = 1e-4
	var sums int
	if s.Problem.Spectrum != nil {
		sums = len(margin.Sums{})
	}
	dst.Reset(len(y), margin.Axes, sums+s.Variables.Len)
	moved := slices.Clone(y)
	hubs := []margin.Hub{
		{Value: &moved[margin.Angle], Shift: shift, Column: dst.Columns[margin.Angle]},
		{Value: &moved[margin.Norm], Shift: shift, Column: dst.Columns[margin.Norm]},
		{Value: &moved[margin.Queries], Shift: shift * y[margin.Queries], Column: dst.Columns[margin.Queries]},
	}
	hubs = append(hubs, s.Variables.Hubs(dst, y, moved[s.Variables.First:], shift)...)
	closes, err = s.Differentiate(hubs, margin.FirstDerivative, margin.Queries,
		func() model.State { return s.State(t, moved) },
		func(state model.State, _ float64, dy []float64) error { return s.DriftAt(state, moved, dy) })
	if err == nil {
		err = s.Drift(t, y, drift) // It comes last, since later averages are taken at its state.
	}
	if err == nil && s.Problem.Spectrum != nil {
		s.Spectrum.Linearise(dst, &s.student, momentsOf(s.sum), y)
	}
	return closes, err
}

// Equation gives a spectrum its own Jacobian, so that an implicit step takes time linear in the number of groups.
func (s *System) Equation() ode.System {
	if s.Problem.Spectrum == nil {
		return ode.System{F: s.Drift}
	}
	return ode.System{F: s.Drift, Jacobian: func(t float64, y []float64, dst *ode.Jacobian) error {
		_, err := s.Linearise(dst, t, y, make([]float64, len(y)))
		return err
	}}
}

// StartCovariance adds nothing: a run starts at exactly m0 and q0.
func (*System) StartCovariance(numeric.Triangle) {}

func (s *System) StepCovariance(dst numeric.Triangle, y, drift []float64) error {
	var products [6]float64
	sum := make(numeric.Triangle, len(products))
	if s.Problem.Spectrum == nil {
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
	if s.Problem.Spectrum == nil {
		copy(dst, sum)
	} else {
		s.addGroups(dst, sum, y)
	}
	mean := slices.Clone(drift)
	mean[margin.Norm] += 2 * s.Problem.Decay // Decay is certain.
	// The weights move only on a query, and a mistake counts only without one.
	for i, rate := range mean[:s.Variables.First] {
		if i == margin.Mistakes {
			dst.Add(i, i, rate)
		} else {
			dst.Add(i, margin.Queries, rate)
		}
	}
	if s.Variables.Len > 0 {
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
	s.Spectrum.Scatter(dst, &s.student, momentsOf(s.sum), y)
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
		s.Variables.SetGradient(gradient, q, margin.Queries, s.Problem.Delta)
	}
	return gradient
}

// addVariables adds the mean products of a variable's step f with every part of ξ. Given the margin and the
// outcome f is certain, so its product with the step of the weights is their drift under the weight f.
func (s *System) addVariables(dst numeric.Triangle, y []float64) error {
	const withQueries, withMistakes, each = square + 1, square + 2, square + 3
	first, n := s.Variables.First, s.Variables.Len
	terms := func(m *node, out []float64) {
		weights := m.weights()
		for j := range n {
			right, wrong := m.rates[queriedRight].Mean[j], m.rates[queriedWrong].Mean[j]
			setMoments(out[each*j:], m.queried, m.WeightedMoments(right, wrong))
			out[each*j+withQueries] = weights[queriedRight]*right + weights[queriedWrong]*wrong
			out[each*j+withMistakes] = m.skipped * m.Wrong.Chance * m.rates[notQueried].Mean[j]
		}
		clear(out[each*n:])
		for outcome, weight := range weights {
			s.Variables.AddProducts(out[each*n:], weight, &m.rates[outcome])
		}
	}
	sum := make([]float64, each*n+numeric.TriangleSize(n))
	if err := s.average(sum, 0, 1e-8, terms, s.termSizes); err != nil {
		return err
	}
	for j := range n {
		row := dst.Row(first + j)
		s.moveWeights(row, momentsOf(sum[each*j:]), y)
		row[margin.Queries], row[margin.Mistakes] = sum[each*j+withQueries], sum[each*j+withMistakes]
		copy(row[first:], numeric.Triangle(sum[each*n:]).Row(j))
	}
	return nil
}

// termSizes bounds the rounding of the last node's terms, in which the two labels can cancel.
func (s *System) termSizes(out []float64) bool {
	m := &s.node
	m.queried, m.skipped = m.rounding(), m.rounding()
	for outcome := range outcomes {
		for j, rate := range m.rates[outcome].Mean {
			m.rates[outcome].Mean[j] = math.Abs(rate)
		}
	}
	m.Right.Step, m.Wrong.Step = math.Abs(m.Right.Step), math.Abs(m.Wrong.Step)
	s.terms(m, out)
	return true
}

// NextOrder sets dst to F₁ in E ξ = F + F₁/d, given Cov(ξ) and F at the point of the last Linearise.
// It needs isotropic inputs.
//
// It starts from the coordinates m and q, in which only q has a term in 1/d, since
// |x|² is correlated with the margin and the label:
//
//	F₁/q = ⟨G² [(u² − 1) L − k (sin θ/S)² a φ(a)]⟩ + γ² − 2γ ⟨G u L⟩.
//
// For a function X(y) of our coordinates, F₁ of X is ∇X·F₁ + ½ ∇²X : E[ξξᵀ]. With
// q = q0·exp(n) and m = −√q tanh z, that gives two equations for F₁ of n and z.
func (s *System) NextOrder(dst []float64, covariance numeric.Triangle, drift []float64) error {
	var sum [3]float64
	terms := func(m *node, out []float64) {
		out[0], out[1], out[2] = s.student.LengthMoments(&m.Sample)
		for i := range out {
			out[i] *= m.queried
		}
	}
	if err := s.average(sum[:], 0, 1e-8, terms, s.policyRounding); err != nil {
		return err
	}
	decay, m := s.Problem.Decay, momentsOf(s.sum)
	byNorm := sum[0] - m.Square - sum[1] + sum[2] + decay*(decay-2*(m.Outward-m.Inward))

	const z, n = margin.Angle, margin.Norm
	second := func(i, j int) float64 { return covariance.At(i, j) + drift[i]*drift[j] }
	cot, cosec := s.student.Cot, s.student.Cosec
	clear(dst)
	dst[n] = byNorm - second(n, n)/2
	dst[z] = cot*cosec*(byNorm-second(n, n)/4)/2 - cot/cosec*second(z, z) - second(z, n)/2
	return nil
}
