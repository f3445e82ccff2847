package teacher

import (
	"math"
	"slices"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/internal/num/ode"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/internal/margin"
)

// node describes the samples with one value of |u|.
type node struct {
	margin.Sample
	queried, skipped float64 // the density 2φ(u), times p̄(u) and 1 − p̄(u)
	rates            [outcomes]margin.RateMoments
}

// The outcomes of a sample that the rate of a variable can tell apart.
const (
	queriedRight = iota
	queriedWrong
	notQueried
	outcomes
)

// weights returns the density of each outcome.
func (m *node) weights() [outcomes]float64 {
	return [...]float64{m.queried * m.Right.Chance, m.queried * m.Wrong.Chance, m.skipped}
}

// rounding returns a few units in the last place of the density.
func (m *node) rounding() float64 { return 0x1p-50 * (m.queried + m.skipped) }

// integrand sets the terms of a node. They must be linear in its two weights.
type integrand func(m *node, terms []float64)

// moveTo sets the state at which averages are taken, and cuts the student's panels at the policy's edges.
func (s *System) moveTo(state model.State) error {
	if err := s.Check(state); err != nil {
		return err
	}
	s.student = s.At(state)
	edges, err := s.SetState(s.breaks[:0], state, s.student.Root)
	if err != nil {
		return err
	}
	for i, edge := range edges {
		edges[i] = math.Abs(edge) / s.student.Root
	}
	breaks := slices.DeleteFunc(edges, func(u float64) bool { return !(u < margin.Farthest) })
	for u := 0.0; u < margin.Farthest; u = s.student.PanelEnd(u, margin.Farthest) {
		breaks = append(breaks, u)
	}
	if s.bayes != nil {
		breaks = append(breaks, s.bayes.breaks...)
	}
	slices.Sort(breaks)
	s.breaks = append(slices.Compact(breaks), margin.Farthest)
	return nil
}

// average sets dst to the integrals of the terms over |u|. See [numeric.Quadrature] for sizes and rounding.
func (s *System) average(dst []float64, sizes int, tol float64, terms integrand, rounding func([]float64) bool) error {
	s.terms, s.Quadrature.Sizes, s.Quadrature.Rounding = terms, sizes, rounding
	return s.Integrate(dst, func(u float64, out []float64) {
		s.describe(u)
		terms(&s.node, out)
	}, s.breaks, tol)
}

// describe sets the node.
func (s *System) describe(u float64) {
	m, student := &s.node, &s.student
	omega := student.Root * u
	chance, density := s.Chance(omega), 2*numeric.NormalPDF(u)
	m.queried, m.skipped = density*chance, density*(1-chance)
	if s.Variables.Len > 0 {
		for outcome := range outcomes {
			s.SetRates(&m.rates[outcome], outcome != notQueried, outcome == queriedWrong)
		}
	}
	if chance == 0 {
		student.Skip(&m.Sample, u)
		return
	}
	student.Query(&m.Sample, u)
	if !numeric.Finite(m.Right.Step) {
		s.Fail(margin.BadGain(student.Rule, omega))
	} else if !numeric.Finite(m.Wrong.Step) {
		s.Fail(margin.BadGain(student.Rule, -omega))
	}
}

// policyRounding bounds what the terms of the last node owe to the rounding of p̄. A formula
// for it errs by a few units in the last place of 1, even where p̄ or 1 − p̄ is far smaller.
func (s *System) policyRounding(terms []float64) bool {
	m := &s.node
	if m.queried == 0 || m.skipped == 0 {
		return false
	}
	m.queried = m.rounding()
	m.skipped = m.queried
	s.terms(m, terms)
	return true
}

// maxCancellation is the [margin.Spectrum.Cancellation] past which too few digits are left.
const maxCancellation = 2e8

// The terms that the drift integrates. The last is there only for the regret. Those of the variables follow.
const (
	tangential = iota
	outward
	inward
	square
	queried
	skipped
	missed
	excess
	driftTerms
)

func (s *System) driftTerms(m *node, out []float64) {
	setMoments(out, m.queried, m.Moments())
	out[queried], out[skipped], out[missed] = m.queried, m.skipped, m.skipped*m.Wrong.Chance
	if s.bayes != nil {
		out[excess] = s.bayes.excess(&s.student, m)
	} else if len(out) > excess {
		out[excess] = 0
	}
	if s.Variables.Len > 0 {
		clear(out[driftTerms:])
		for outcome, weight := range m.weights() {
			s.Variables.AddTerms(out[driftTerms:], weight, &m.rates[outcome])
		}
	}
}

func setMoments(out []float64, weight float64, m margin.Moments) {
	out[tangential], out[square] = weight*m.Tangential, weight*m.Square
	out[outward], out[inward] = weight*m.Outward, weight*m.Inward
}

func momentsOf(sum []float64) margin.Moments {
	return margin.Moments{Tangential: sum[tangential], Outward: sum[outward], Inward: sum[inward], Square: sum[square]}
}

func (s *System) Drift(t float64, y, dy []float64) error { return s.DriftAt(s.State(t, y), y, dy) }

// DriftAt is Drift at a given state. It reads only the shape of a spectrum from y.
func (s *System) DriftAt(state model.State, y, dy []float64) error {
	sum := s.sum
	if s.bayes == nil && s.Variables.Len == 0 {
		sum = sum[:excess]
	}
	if err := s.moveTo(state); err != nil {
		return err
	}
	if err := s.average(sum, s.Variables.Len, 1e-10, s.driftTerms, s.policyRounding); err != nil {
		return err
	}
	s.moveWeights(dy, momentsOf(sum), y)
	dy[margin.Norm] -= 2 * s.Problem.Decay
	dy[margin.Queries] = sum[queried] / (sum[queried] + sum[skipped]) // Exactly 1 when nothing is skipped.
	dy[margin.Mistakes] = sum[missed]
	s.Variables.SetDrift(dy, s.sum[driftTerms:])
	if s.bayes != nil {
		dy[s.size] = sum[excess]
	}
	s.trackRoundoff(state.T)
	if s.Problem.Spectrum != nil {
		s.cancellation = s.Spectrum.Cancellation(&s.student, momentsOf(sum), y, state.T)
	}
	if s.cancellation > maxCancellation {
		return ode.Final(fail.NoAnswer("at t = %.4g the spectrum is too stiff to solve: its groups learn at rates "+
			"more than %.0e times apart; use closer variances or a shorter horizon", state.T, maxCancellation))
	}
	return nil
}

// moveWeights sets the rates of the student's coordinates, without decay. They are linear in the moments.
func (s *System) moveWeights(dy []float64, m margin.Moments, y []float64) {
	s.Spectrum.Drift(dy, &s.student, m, y, s.Spectrum.Sums(y))
}
