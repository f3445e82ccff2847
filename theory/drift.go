package theory

import (
	"cmp"
	"math"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/ode"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/internal/margin"
)

// Drift returns the rate of change of each quantity at a state: d times the
// expected change in one step, as d → ∞. Let u = yω/√q be the signed margin,
// G = η g(√q u)/√q, and p̄ the mean of the policy at ±ω. With k = 1 − 2ρ,
// S = √(sin²θ + σ²), a = u cos θ/S and L = ρ + kΦ(a),
//
//	dθ/dt     = −⟨G k φ(a) sin θ/S − ½ G² cot θ L⟩
//	d ln q/dt = ⟨(2uG + G²) L⟩ − 2γ
//	dQ/dt     = ⟨L⟩
//	dM/dt     = ∫ 2φ(u) (1 − p̄) L du over u < 0,   where ⟨f⟩ = ∫ 2φ(u) p̄ f du.
//
// The state needs Perp > 0. The start of the problem plays no part. With a spectrum
// a state does not settle the drift, so the result is [model.ErrNoAnswer].
func Drift(p model.Problem, s model.State) (model.Point, error) {
	f, err := newFlow(p)
	if err := cmp.Or(err, p.Only("the drift at a state", covered&^model.Anisotropic)); err != nil {
		return model.Point{}, err
	}
	if !(s.Perp > 0 && math.Abs(math.Hypot(s.Overlap, s.Perp)/math.Sqrt(s.Norm2)-1) < 1e-9) {
		return model.Point{}, fail.Invalid("the state %+v needs Perp > 0 and Overlap² + Perp² = Norm2", s)
	}
	var rates margin.Vector
	if err := f.driftAt(s, nil, rates[:]); err != nil {
		return model.Point{}, err
	}
	change := model.Point{T: s.T}
	for q, gradient := range gradients(p, s) {
		var rate float64
		for i, g := range gradient {
			rate += g * rates[i]
		}
		change.Set(model.Quantity(q), rate)
	}
	return change, nil
}

// gradients returns the derivative of each quantity along each axis.
func gradients(p model.Problem, s model.State) [quantities]margin.Vector {
	sin := s.Perp / math.Sqrt(s.Norm2)
	return [quantities]margin.Vector{
		model.Overlap:  {margin.Angle: -s.Perp * sin, margin.Norm: s.Overlap / 2},
		model.Norm2:    {margin.Norm: s.Norm2},
		model.Error:    {margin.Angle: sin / math.Pi},
		model.Queries:  {margin.Queries: 1},
		model.Mistakes: {margin.Mistakes: 1},
		model.Cost:     {margin.Queries: p.Delta, margin.Mistakes: 1},
	}
}

const quantities = int(model.Cost) + 1

// The terms that the drift integrates. The last is there only for the regret.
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
	mean := m.Moments()
	out[tangential], out[square] = m.queried*mean.Tangential, m.queried*mean.Square
	out[outward], out[inward] = m.queried*mean.Outward, m.queried*mean.Inward
	out[queried], out[skipped], out[missed] = m.queried, m.skipped, m.skipped*m.Wrong.Chance
	if av.bayes != nil {
		out[excess] = av.bayes.excess(&av.student, m)
	}
}

func momentsOf(sum []float64) margin.Moments {
	return margin.Moments{Tangential: sum[tangential], Outward: sum[outward], Inward: sum[inward], Square: sum[square]}
}

// drift sets the rates of the coordinates y.
func (f *flow) drift(t float64, y, rates []float64) error {
	return f.driftAt(f.stateAt(t, y), y, rates)
}

// driftAt reads only the shape from y. It leaves its integrals in f.sum.
func (f *flow) driftAt(s model.State, y, rates []float64) error {
	sum := f.sum[:excess]
	if f.bayes != nil {
		sum = f.sum[:]
	}
	if err := f.moveTo(s); err != nil {
		return err
	}
	if err := f.average(sum, 1e-10, f.driftTerms, f.policyRounding); err != nil {
		return err
	}
	if f.spectrum == nil {
		rates[margin.Angle], rates[margin.Norm] = f.student.Drift(momentsOf(sum))
	} else {
		sums := f.spectrum.Sums(y)
		f.spectrum.Drift(rates, &f.student, momentsOf(sum), y, sums)
		f.cancellation = f.spectrum.Cancellation(&f.student, momentsOf(sum), sums, s.T)
		if f.cancellation > maxCancellation {
			return ode.Final(fail.NoAnswer("at t = %.4g the spectrum is too stiff to solve: its fastest and slowest groups "+
				"learn at rates more than %.0e apart; use closer variances or a shorter horizon", s.T, maxCancellation))
		}
	}
	rates[margin.Norm] -= 2 * f.Problem.Decay
	rates[margin.Queries] = sum[queried] / (sum[queried] + sum[skipped]) // Exactly 1 when nothing is skipped.
	rates[margin.Mistakes] = sum[missed]
	if f.bayes != nil {
		rates[f.size] = sum[excess]
	}
	f.noteNoise()
	return nil
}
