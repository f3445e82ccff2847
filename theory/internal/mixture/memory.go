package mixture

import (
	"cmp"

	"gonum.org/v1/gonum/floats"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/model"
)

// describeRates sets the rates of the variables at the node, whose margins ±h have these probabilities.
func (s *System) describeRates(state model.State, probs [2]float64) error {
	m := &s.node
	return cmp.Or(
		s.variables.Average(&m.queried, state, m.h, probs, true, m.h < 0),
		s.variables.Average(&m.skipped, state, m.h, probs, false, false),
	)
}

// addVariables adds the mean products of a variable's step f with every part of ξ. Given the margin and
// the query f is certain, so its product with the step of the weights is their drift under the weight f.
func (s *System) addVariables(dst numeric.Triangle, responses [][]float64) error {
	first, n, components := s.variables.First, s.variables.Len, len(s.centres)
	each := len(responses) + 2 // the forces, then Q and M
	m := &s.node
	m.queried.Products = make([]float64, numeric.TriangleSize(n))
	m.skipped.Products = make([]float64, numeric.TriangleSize(n))
	defer func() { m.queried.Products, m.skipped.Products = nil, nil }()
	sum := make([]float64, each*n+numeric.TriangleSize(n))
	err := s.average(sum, 0, s.state, 1e-8, func(m *node, out []float64) {
		density := floats.Sum(m.density)
		for j := range n {
			weight, own := m.p*m.queried.Mean[j], out[each*j:]
			floats.ScaleTo(own[:components], weight*m.c, m.density)
			own[components] = weight * m.c * floats.Dot(m.density, m.x) / s.width
			own[components+1] = weight * m.c * m.c * density
			own[components+2] = weight * density
			own[components+3] = (1 - m.p) * m.skipped.Mean[j] * density * numeric.Indicator(m.h < 0)
		}
		floats.ScaleTo(out[each*n:], m.p*density, m.queried.Products)
		floats.AddScaled(out[each*n:], (1-m.p)*density, m.skipped.Products)
	})
	for j := range n {
		row, own := dst.Row(first+j), sum[each*j:each*(j+1)]
		for k, response := range responses {
			floats.AddScaled(row[:2*s.n], own[k], response[:2*s.n])
		}
		copy(row[2*s.n:], own[len(responses):])
		copy(row[first:], numeric.Triangle(sum[each*n:]).Row(j))
	}
	return err
}
