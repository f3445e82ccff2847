package theory

import (
	"fmt"
	"math"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/model"
)

// The coordinates of the ODE. Unlike m and q, the first two keep their digits
// when θ is near 0 or π, and cannot leave their range.
const (
	angleAxis    = iota // ln tan(θ/2)
	normAxis            // ln(q/q0)
	queriesAxis         // Q
	mistakesAxis        // M
	axes
)

func startingPoint(p model.Problem) []float64 {
	s := p.Start()
	y := make([]float64, axes)
	y[angleAxis] = -math.Asinh(s.Overlap / s.Perp)
	return y
}

func stateAt(p model.Problem, t float64, y []float64) model.State {
	q := p.Q0 * math.Exp(y[normAxis])
	return model.State{
		T: t, Norm2: q, Queries: max(y[queriesAxis], 0),
		Overlap: 0 - math.Sqrt(q)*math.Tanh(y[angleAxis]), // "0 −" avoids a negative zero.
		Perp:    math.Sqrt(q) / math.Cosh(y[angleAxis]),
	}
}

// Drift returns the rate of change of each quantity at a state: d times the
// expected change in one step, as d → ∞. The state needs Perp > 0. The start of
// the problem plays no part.
func Drift(p model.Problem, s model.State) (model.Point, error) {
	av, err := newAverager(p)
	if err != nil {
		return model.Point{}, err
	}
	if !(s.Perp > 0 && math.Abs(math.Hypot(s.Overlap, s.Perp)/math.Sqrt(s.Norm2)-1) < 1e-9) {
		return model.Point{}, fail.Invalid("the state %+v needs Perp > 0 and Overlap² + Perp² = Norm2", s)
	}
	var rates [axes]float64
	if err := av.drift(s, rates[:]); err != nil {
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
func gradients(p model.Problem, s model.State) [quantities][axes]float64 {
	sin := s.Perp / math.Sqrt(s.Norm2)
	return [quantities][axes]float64{
		model.Overlap:  {angleAxis: -s.Perp * sin, normAxis: s.Overlap / 2},
		model.Norm2:    {normAxis: s.Norm2},
		model.Error:    {angleAxis: sin / math.Pi},
		model.Queries:  {queriesAxis: 1},
		model.Mistakes: {mistakesAxis: 1},
		model.Cost:     {queriesAxis: p.Delta, mistakesAxis: 1},
	}
}

const quantities = int(model.Cost) + 1

// drift sets the rates along the axes:
//
//	dθ/dt = −⟨G φ(a) − ½ G² cot θ Φ(a)⟩,   d ln q/dt = ⟨(2uG + G²) Φ(a)⟩.
//
// Terms of opposite sign are integrated apart, since they can cancel to rounding.
func (av *averager) drift(s model.State, rates []float64) error {
	if !(1/model.MaxNorm2 <= s.Norm2 && s.Norm2 <= model.MaxNorm2) {
		return fmt.Errorf("%w: q leaves the range from %.0e to %.0e at t = %.4g; try a smaller η or horizon",
			model.ErrDiverged, 1/model.MaxNorm2, model.MaxNorm2, s.T)
	}
	const (
		pull = iota
		shake
		growRight
		growWrong
		queried
		skipped
		missed
		terms
	)
	var sum [terms]float64
	err := av.average(sum[:], s, 1e-10, func(m *margin, out []float64) {
		r, w := &m.right, &m.wrong
		out[pull] = m.queried * (r.step + w.step) * r.pdf
		out[shake] = m.queried * (r.step*r.step*r.share + w.step*w.step*w.share)
		out[growRight] = m.queried * r.u * r.step * r.share
		out[growWrong] = m.queried * w.u * w.step * w.share
		out[queried], out[skipped] = m.queried, m.skipped
		out[missed] = m.skipped * w.share
	})
	rates[angleAxis] = (sum[shake]/2*s.Overlap/s.Perp - sum[pull]) * math.Sqrt(s.Norm2) / s.Perp
	rates[normAxis] = 2*(sum[growRight]+sum[growWrong]) + sum[shake]
	rates[queriesAxis] = sum[queried] / (sum[queried] + sum[skipped]) // Exactly 1 when nothing is skipped.
	rates[mistakesAxis] = sum[missed]
	return err
}
