package teacher

import (
	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/ode"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/internal/margin"
)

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

func (av *averager) driftTerms(m *node, out []float64) {
	setMoments(out, m.queried, m.Moments())
	out[queried], out[skipped], out[missed] = m.queried, m.skipped, m.skipped*m.Wrong.Chance
	if av.bayes != nil {
		out[excess] = av.bayes.excess(&av.student, m)
	} else if len(out) > excess {
		out[excess] = 0
	}
	if av.variables.Len > 0 {
		clear(out[driftTerms:])
		for outcome, weight := range m.weights() {
			av.variables.AddTerms(out[driftTerms:], weight, &m.rates[outcome])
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
	if s.bayes == nil && s.variables.Len == 0 {
		sum = sum[:excess]
	}
	if err := s.moveTo(state); err != nil {
		return err
	}
	if err := s.average(sum, s.variables.Len, 1e-10, s.driftTerms, s.policyRounding); err != nil {
		return err
	}
	s.moveWeights(dy, momentsOf(sum), y)
	dy[margin.Norm] -= 2 * s.Problem.Decay
	dy[margin.Queries] = sum[queried] / (sum[queried] + sum[skipped]) // Exactly 1 when nothing is skipped.
	dy[margin.Mistakes] = sum[missed]
	s.variables.SetDrift(dy, s.sum[driftTerms:])
	if s.bayes != nil {
		dy[s.size] = sum[excess]
	}
	s.trackRoundoff()
	if s.spectrum != nil {
		s.cancellation = s.spectrum.Cancellation(&s.student, momentsOf(sum), s.spectrum.Sums(y), state.T)
	}
	if s.cancellation > maxCancellation {
		return ode.Final(fail.NoAnswer("at t = %.4g the spectrum is too stiff to solve: its groups learn at rates "+
			"more than %.0e times apart; use closer variances or a shorter horizon", state.T, maxCancellation))
	}
	return nil
}

// moveWeights sets the rates of the student's coordinates, without decay. They are linear in the moments.
func (s *System) moveWeights(dy []float64, m margin.Moments, y []float64) {
	if s.spectrum == nil {
		dy[margin.Angle], dy[margin.Norm] = s.student.Drift(m)
	} else {
		s.spectrum.Drift(dy, &s.student, m, y, s.spectrum.Sums(y))
	}
}
