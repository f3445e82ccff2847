package mixture

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/internal/num/ode"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/internal/margin"
)

// Equation has a Jacobian that takes one drift for each hub, which is accurate enough for Newton's method.
func (s *System) Equation() ode.System {
	oneSided := margin.Stencils{
		{{Offset: 1, Weight: 1}, {Offset: 0, Weight: -1}},
		{{Offset: 0, Weight: 1}, {Offset: -1, Weight: -1}},
	}
	jacobian := func(t float64, y []float64, dst *ode.Jacobian) error {
		_, err := s.linearise(dst, t, y, make([]float64, len(y)), oneSided, 1e-7)
		return err
	}
	hubs := float64(len(s.centres) + 3)
	return ode.System{F: s.Drift, Jacobian: jacobian, ImplicitCost: 16 + (float64(s.n)+hubs)*hubs*hubs/1000}
}

func (s *System) Linearise(dst *ode.Jacobian, t float64, y, drift []float64) (closes bool, _ error) {
	return s.linearise(dst, t, y, drift, margin.FirstDerivative, 1e-4)
}

// linearise takes finite differences along the hubs, through which alone
// the directions meet: aₖ, s², q, Q and the variables.
func (s *System) linearise(dst *ode.Jacobian, t float64, y, drift []float64,
	stencils margin.Stencils, shift float64,
) (closes bool, _ error) {
	state := s.State(t, y)
	if err := s.driftAt(state, y, drift); err != nil {
		return false, err
	}
	here := s.forces
	s.setHubs(dst, y)

	moved, square, rest := state, s.width*s.width, dst.Columns[len(s.centres):]
	var hubs []margin.Hub
	for k := range s.centres {
		hubs = append(hubs, margin.Hub{Value: &s.centres[k], Shift: shift * s.width, Column: dst.Columns[k]})
	}
	for k, value := range [...]*float64{&square, &moved.Norm2, &moved.Queries} {
		hubs = append(hubs, margin.Hub{Value: value, Shift: shift * *value, Column: rest[k]})
	}
	if moved.Memory != nil {
		hubs = append(hubs, s.Variables.Hubs(dst, y, moved.Memory[:], shift)...)
	}
	defer func() { s.state, s.forces = state, here }()
	return s.Differentiate(hubs, stencils, 2*s.n,
		func() model.State {
			s.width = math.Sqrt(square)
			return moved
		},
		func(state model.State, offset float64, dy []float64) error {
			if offset == 0 {
				copy(dy, drift)
				return nil
			}
			return s.driftAt(state, y, dy)
		})
}

// setHubs resets a Jacobian to the gradients of the hubs, and the diagonal under the last forces.
func (s *System) setHubs(dst *ode.Jacobian, y []float64) {
	n, components := float64(s.n), len(s.centres)
	dst.Reset(len(y), 0, components+3+s.Variables.Len)
	for k, row := range s.means {
		floats.ScaleTo(dst.Rows[k][:s.n], 1/math.Sqrt(n), row)
	}
	weighted, plain := dst.Rows[components], dst.Rows[components+1]
	for i, v := range s.variances {
		plain[i], plain[s.n+i] = 2*y[i]/n, 1/n
		weighted[i], weighted[s.n+i] = v*plain[i], v/n
		dst.Diagonal[i] = s.forces.Damping*v - s.problem.Decay
		dst.Diagonal[s.n+i] = 2 * dst.Diagonal[i]
	}
	dst.Rows[components+2][2*s.n] = 1
}

// StartCovariance is that of a uniform direction. Each w̄ᵢ is the mean of d/n normal
// weights and each Pᵢ their variance, given that the mean of all the Pᵢ is q0.
func (s *System) StartCovariance(dst numeric.Triangle) {
	n, q := float64(s.n), s.problem.Q0
	for i := range s.n {
		dst.Add(i, i, n*q)
		dst.Add(s.n+i, s.n+i, 2*n*q*q)
		floats.AddConst(-2*q*q, dst.Row(s.n + i)[s.n:])
	}
}

// StepCovariance splits the noise of a sample into x = (h − aₖ)/s, which the margin shows, and the rest ζ.
// In the coordinates (w̄ᵢ, Pᵢ), a query from component k then has
//
//	ξ = c Mₖ + (c x/s) R + c² V + c Bζ,
//	Mₖ = (√n μₖᵢ, 0),   R = (vᵢw̄ᵢ, 2vᵢPᵢ),   V = (0, vᵢ),   B² = diag(n vᵢ, 4n vᵢPᵢ).
//
// The means of the first three factors are the forces. Bζ has the mean 0 and the covariance B² − RRᵀ/s².
func (s *System) StepCovariance(dst numeric.Triangle, y, drift []float64) error {
	components := len(s.centres)
	sum := make([]float64, 3*components+3)
	err := s.average(sum, 0, s.state, 1e-8, func(m *node, out []float64) {
		shared := out[3*components:]
		clear(shared)
		for k, density := range m.density {
			w, x := m.p*m.c*m.c*density, m.x[k]/s.width
			out[k], out[components+k], out[2*components+k] = w, w*x, w*m.c
			shared[0] += w * x * x
			shared[1] += w * x * m.c
			shared[2] += w * m.c * m.c
		}
	})
	if err != nil {
		return err
	}
	products := make(numeric.Triangle, numeric.TriangleSize(components+2))
	for k := range components {
		products.Add(k, k, sum[k])
		products.Add(k, components, sum[components+k])
		products.Add(k, components+1, sum[2*components+k])
	}
	square, shared := s.forces.Diffusion, sum[3*components:]
	products.Add(components, components, shared[0]-square/(s.width*s.width))
	products.Add(components, components+1, shared[1])
	products.Add(components+1, components+1, shared[2])

	clear(dst)
	dst.AddCongruent(products, s.responses(y))
	mean := slices.Clone(drift)
	s.field(s.forces, 0, y, mean) // Decay is certain.
	for i, v := range s.variances {
		dst.Add(i, i, square*float64(s.n)*v)
		dst.Add(s.n+i, s.n+i, square*4*float64(s.n)*v*y[s.n+i])
	}
	// The weights move only on a query, and a mistake counts only without one.
	queries, mistakes := 2*s.n, 2*s.n+1
	copy(dst.Row(queries), mean)
	dst.Add(mistakes, mistakes, mean[mistakes])
	if s.Variables.Len > 0 {
		err = s.addVariables(dst, y)
	}
	dst.AddPair(-0.5, mean, mean)
	return err
}

// addVariables adds the mean products of a variable's step f with every part of ξ. Given the margin and
// the query f is certain, so its product with the step of the others is their drift under the weight f.
func (s *System) addVariables(dst numeric.Triangle, y []float64) error {
	first, n, each := s.Variables.First, s.Variables.Len, pull+len(s.centres)
	sum := make([]float64, each*n+numeric.TriangleSize(n))
	err := s.average(sum, 0, s.state, 1e-8, func(m *node, out []float64) {
		var density float64
		for j := range n {
			density = s.setForces(out[each*j:][:each], m.p*m.queried.Mean[j], (1-m.p)*m.skipped.Mean[j])
		}
		clear(out[each*n:])
		s.Variables.AddProducts(out[each*n:], m.p*density, &m.queried)
		s.Variables.AddProducts(out[each*n:], (1-m.p)*density, &m.skipped)
	})
	for j := range n {
		row := dst.Row(first + j)
		s.field(forcesOf(sum[each*j:][:each]), 0, y, row)
		copy(row[first:], numeric.Triangle(sum[each*n:]).Row(j))
	}
	return err
}

// responses returns every Mₖ, then R and V: what a unit of each force does to the weights.
func (s *System) responses(y []float64) [][]float64 {
	vectors := slices.Collect(slices.Chunk(make([]float64, (len(s.means)+2)*len(y)), len(y)))
	for k, row := range s.means {
		floats.ScaleTo(vectors[k][:s.n], math.Sqrt(float64(s.n)), row)
	}
	byDamping, byDiffusion := vectors[len(s.means)], vectors[len(s.means)+1]
	for i, v := range s.variances {
		byDamping[i], byDamping[s.n+i], byDiffusion[s.n+i] = v*y[i], 2*v*y[s.n+i], v
	}
	return vectors
}

func (s *System) Gradient(q model.Quantity, t float64, y []float64) []float64 {
	s.State(t, y)
	gradient := make([]float64, len(y))
	clear(s.byCentre)
	switch q {
	case model.Overlap:
		floats.AddConst(math.NaN(), gradient)
	case model.Norm2:
		s.pullMargin(y, 0, 1, gradient)
	case model.Error:
		s.pullMargin(y, s.pullError(1), 0, gradient)
	default:
		s.Variables.SetGradient(gradient, q, 2*s.n, s.problem.Delta)
	}
	return gradient
}
