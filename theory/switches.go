package theory

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/internal/num/ode"
	"github.com/margincheck/margincheck/theory/internal/margin"
)

// term is one point of a finite difference: f′(x) ≈ Σ weight·f(x + offset·h)/h.
type term struct{ offset, weight float64 }

// stencils are the central, forward and backward differences of second order.
var stencils = [...][]term{
	{{1, 0.5}, {-1, -0.5}},
	{{0, -1.5}, {1, 2}, {2, -0.5}},
	{{0, 1.5}, {-1, -2}, {-2, 0.5}},
}

// stencil returns a difference along one axis, with a spacing of at most h, that
// spans no switch of the policy. In a window too narrow for one it returns none:
// the solution is there too briefly for the Jacobian to matter.
func (f *flow) stencil(t float64, y []float64, axis int, h float64) ([]term, float64) {
	if f.switches == nil {
		return stencils[0], h
	}
	here := f.switches(nil, t, y)
	crosses := func(x term) bool {
		moved := margin.Vector(y)
		moved[axis] += x.offset * h
		return !ode.SameSide(here, f.switches(nil, t, moved[:]))
	}
	for range 3 {
		for _, stencil := range stencils {
			if !slices.ContainsFunc(stencil, crosses) {
				return stencil, h
			}
		}
		h /= 16
	}
	return nil, h
}

// crossSwitch carries Σ over a jump of the drift from F⁻ to F⁺ at g(t, y) = 0.
// A run that is δ off the limit gets there earlier by ∇g·δ/ġ, where ġ = ∂g/∂t +
// ∇g·F⁻, and spends that time on the other drift. So Σ ← SΣSᵀ, with the
// saltation matrix S = I + (F⁺ − F⁻)∇gᵀ/ġ.
func (f *flow) crossSwitch(c ode.Crossing) error {
	const rounding, grazing = 1e-8, 1e-6
	var jumps bool
	for i := range f.size {
		jumps = jumps || math.Abs(c.After[i]-c.Before[i]) > rounding*math.Abs(c.Before[i])+1e-15/(1+c.T)
	}
	if !jumps || !slices.ContainsFunc(c.Y[f.size:], func(v float64) bool { return math.Abs(v) >= negligibleVariance }) {
		return nil
	}
	gradient, speed := f.switchGradient(c)
	size := math.Abs(speed)
	for i, g := range gradient {
		speed, size = speed+g*c.Before[i], size+math.Abs(g*c.Before[i])
	}
	if !numeric.Finite(speed) || math.Abs(speed) <= grazing*size {
		return &ode.StallError{T: c.T}
	}
	// With S = I + k∇gᵀ and c = Σ∇g, SΣSᵀ = Σ + k(c + ½(∇g·c)k)ᵀ + its transpose.
	sigma, k, along := triangle(c.Y[f.size:]), make([]float64, f.size), make([]float64, f.size)
	floats.Scale(1/speed, floats.SubTo(k, c.After[:f.size], c.Before[:f.size]))
	copy(along, gradient[:])
	cross := sigma.times(along)
	floats.AddScaled(cross, floats.Dot(along, cross)/2, k)
	sigma.addPair(1, k, cross)
	return nil
}

// switchGradient returns the derivatives of the crossed switch along the axes and in time.
func (f *flow) switchGradient(c ode.Crossing) (gradient margin.Vector, inTime float64) {
	const shift = 1e-7
	value := func(t float64, y margin.Vector) float64 { return f.switches(nil, t, y[:])[c.Switch] }
	y := margin.Vector(c.Y)
	for k, h := range [...]float64{margin.Angle: shift, margin.Norm: shift, margin.Queries: shift * (y[margin.Queries] + 1e-9)} {
		up, down := y, y
		up[k], down[k] = y[k]+h, y[k]-h
		gradient[k] = (value(c.T, up) - value(c.T, down)) / (up[k] - down[k])
	}
	later, earlier := c.T*(1+shift), c.T*(1-shift)
	return gradient, (value(later, y) - value(earlier, y)) / (later - earlier)
}
