package theory

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/internal/num/ode"
)

// crossSwitch carries Σ over a jump of the drift from F⁻ to F⁺ at g(t, y) = 0.
// A run that is δ off the limit gets there earlier by ∇g·δ/ġ, where ġ = ∂g/∂t +
// ∇g·F⁻, and spends that time on the other drift. So Σ ← SΣSᵀ, with the
// saltation matrix S = I + (F⁺ − F⁻)∇gᵀ/ġ.
func (c *covarianceODE) crossSwitch(at ode.Crossing) error {
	if !c.scattered(at.Y) || !driftJumps(at, c.size) {
		return nil
	}
	normal, err := c.switchNormal(at)
	if err != nil {
		return err
	}
	// With S = I + k nᵀ and v = Σn, SΣSᵀ = Σ + k(v + ½(n·v)k)ᵀ + its transpose.
	k := floats.SubTo(make([]float64, c.size), at.After[:c.size], at.Before[:c.size])
	sigma := c.sigma(at.Y)
	v := sigma.Times(normal)
	floats.AddScaled(v, floats.Dot(normal, v)/2, k)
	sigma.AddPair(1, k, v)
	return nil
}

// scattered reports whether runs differ by more than rounding.
func (c *covarianceODE) scattered(y []float64) bool {
	return slices.ContainsFunc(c.sigma(y), func(entry float64) bool { return math.Abs(entry) >= 1e-18 })
}

// driftJumps reports whether one of the first n rates changes at a crossing by more than its rounding.
func driftJumps(at ode.Crossing, n int) bool {
	return !slices.EqualFunc(at.Before[:n], at.After[:n], func(before, after float64) bool {
		return math.Abs(after-before) <= 1e-8*math.Abs(before)+1e-15/(1+at.T)
	})
}

// switchNormal returns ∇g/ġ for the crossed switch. A path that only grazes it
// gives the time of the crossing no finite variance, and stalls.
func (c *covarianceODE) switchNormal(at ode.Crossing) ([]float64, error) {
	const shift, fewCounts, grazing = 1e-7, 1e-9, 1e-6
	y := slices.Clone(at.Y[:c.size])
	value := func(t float64) float64 { return c.switchesAt(nil, t, y)[at.Switch] }
	later, earlier := at.T*(1+shift), at.T*(1-shift)
	speed := (value(later) - value(earlier)) / (later - earlier)
	size := math.Abs(speed)

	gradient, shifts := make([]float64, c.size), make([]float64, c.size)
	c.SetTolerances(shifts, y, shift, fewCounts, fewCounts)
	for i, h := range shifts {
		up, down := at.Y[i]+h, at.Y[i]-h
		y[i] = up
		above := value(at.T)
		y[i] = down
		gradient[i] = (above - value(at.T)) / (up - down)
		y[i] = at.Y[i]
		speed += gradient[i] * at.Before[i]
		size += math.Abs(gradient[i] * at.Before[i])
	}
	if !numeric.Finite(speed) || math.Abs(speed) <= grazing*size {
		return nil, &ode.StallError{T: at.T}
	}
	floats.Scale(1/speed, gradient)
	return gradient, nil
}
