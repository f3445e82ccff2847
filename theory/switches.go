package theory

import (
	"math"
	"slices"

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
func (av *averager) stencil(t float64, y []float64, axis int, h float64) ([]term, float64) {
	switches := switchesOf(av.Problem)
	if switches == nil {
		return stencils[0], h
	}
	here := switches(nil, t, y)
	crosses := func(x term) bool {
		moved := margin.Vector(y)
		moved[axis] += x.offset * h
		return !ode.SameSide(here, switches(nil, t, moved[:]))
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
func (av *averager) crossSwitch(c ode.Crossing) error {
	const rounding, grazing = 1e-8, 1e-6
	var jumps bool
	for i := range margin.Axes {
		jumps = jumps || math.Abs(c.After[i]-c.Before[i]) > rounding*math.Abs(c.Before[i])+1e-15/(1+c.T)
	}
	if !jumps || !slices.ContainsFunc(c.Y[margin.Axes:], func(v float64) bool { return math.Abs(v) >= negligibleVariance }) {
		return nil
	}
	gradient, speed := av.switchGradient(c)
	size := math.Abs(speed)
	for i, g := range gradient {
		speed, size = speed+g*c.Before[i], size+math.Abs(g*c.Before[i])
	}
	if !numeric.Finite(speed) || math.Abs(speed) <= grazing*size {
		return &ode.StallError{T: c.T}
	}
	var saltation [margin.Axes]margin.Vector
	for i := range margin.Axes {
		for k, g := range gradient {
			saltation[i][k] = (c.After[i] - c.Before[i]) * g / speed
		}
		saltation[i][i]++
	}
	transformCovariance(c.Y, saltation)
	return nil
}

// transformCovariance sets the Σ in y to SΣSᵀ.
func transformCovariance(y []float64, s [margin.Axes]margin.Vector) {
	old := slices.Clone(y)
	clear(y[margin.Axes:])
	for i := range margin.Axes {
		for j := range i + 1 {
			for k := range margin.Axes {
				for l := range margin.Axes {
					y[entry(i, j)] += s[i][k] * old[entry(k, l)] * s[j][l]
				}
			}
		}
	}
}

// switchGradient returns the derivatives of the crossed switch along the axes and in time.
func (av *averager) switchGradient(c ode.Crossing) (gradient margin.Vector, inTime float64) {
	const shift = 1e-7
	switches := switchesOf(av.Problem)
	value := func(t float64, y margin.Vector) float64 { return switches(nil, t, y[:])[c.Switch] }
	y := margin.Vector(c.Y)
	for k, h := range [...]float64{margin.Angle: shift, margin.Norm: shift, margin.Queries: shift * (y[margin.Queries] + 1e-9)} {
		up, down := y, y
		up[k], down[k] = y[k]+h, y[k]-h
		gradient[k] = (value(c.T, up) - value(c.T, down)) / (up[k] - down[k])
	}
	later, earlier := c.T*(1+shift), c.T*(1-shift)
	return gradient, (value(later, y) - value(earlier, y)) / (later - earlier)
}
