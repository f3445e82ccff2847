package teacher

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/theory/internal/margin"
)

// The outcomes of a sample that the rate of a variable can tell apart.
const (
	queriedRight = iota
	queriedWrong
	notQueried
	outcomes
)

// describeRates sets the rates of the variables at the node, whose margins ±ω have these probabilities.
func (av *averager) describeRates(omega float64, probs [2]float64) {
	for outcome := range outcomes {
		err := av.variables.Average(&av.node.rates[outcome], av.state, omega, probs,
			outcome != notQueried, outcome == queriedWrong)
		if err != nil {
			av.failure = cmp.Or(av.failure, err)
		}
	}
}

// weights returns the density of each outcome.
func (m *node) weights() [outcomes]float64 {
	return [...]float64{m.queried * m.Right.Chance, m.queried * m.Wrong.Chance, m.skipped}
}

// addVariables adds the mean products of a variable's step f with every part of ξ. Given the margin and the
// outcome f is certain, so its product with the step of the weights is their drift under the weight f.
func (s *System) addVariables(dst numeric.Triangle, y []float64) error {
	const withQueries, withMistakes, each = square + 1, square + 2, square + 3
	first, n := s.variables.First, s.variables.Len
	for outcome := range outcomes {
		s.node.rates[outcome].Products = make([]float64, numeric.TriangleSize(n))
	}
	defer clear(s.node.rates[:])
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
			floats.AddScaled(out[each*n:], weight, m.rates[outcome].Products)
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
func (av *averager) termSizes(out []float64) bool {
	m := &av.node
	m.queried, m.skipped = m.rounding(), m.rounding()
	for outcome := range outcomes {
		for j, rate := range m.rates[outcome].Mean {
			m.rates[outcome].Mean[j] = math.Abs(rate)
		}
	}
	m.Right.Step, m.Wrong.Step = math.Abs(m.Right.Step), math.Abs(m.Wrong.Step)
	av.terms(m, out)
	return true
}
