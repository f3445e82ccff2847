package theory

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/internal/num/ode"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/internal/margin"
)

// curvature is what multiplies Σᵢⱼ in ½ Σ:H, for i ≥ j.
type curvature struct {
	i, j int
	term []float64
}

// setHessian takes second differences of the drift at the point of the last Jacobian,
// along the coordinates that the drift reads and along the diagonal of each pair of them.
func (b *biasODE) setHessian(t float64, y []float64, sigma numeric.Triangle) error {
	const shift = 1e-3
	shifts := make([]float64, b.size)
	b.SetTolerances(shifts, y, shift, 0, 0)
	for i := margin.Axes; i < b.size; i++ { // Near 0 a variable's own size is no scale, but its spread is.
		shifts[i] = max(shifts[i], shift*math.Sqrt(math.Abs(sigma.At(i, i))))
	}
	b.hessian = b.hessian[:0]
	var own []curvature // for each coordinate so far, the second derivative along its shift
	for i, h := range shifts {
		direction := make([]float64, b.size)
		direction[i] = h
		// A variable may rest where the drift is flat in it, so it always counts.
		if i < margin.Axes && floats.Norm(b.jacobian.Times(direction), 1) == 0 {
			continue
		}
		second, err := b.secondDerivative(t, y, direction)
		if err != nil {
			return err
		}
		for _, other := range own {
			diagonal := slices.Clone(direction)
			diagonal[other.i] = shifts[other.i]
			mixed, err := b.secondDerivative(t, y, diagonal)
			if err != nil {
				return err
			}
			floats.Sub(mixed, second)
			floats.Sub(mixed, other.term)
			floats.Scale(0.5/h/shifts[other.i], mixed)
			b.hessian = append(b.hessian, curvature{i, other.i, mixed})
		}
		own = append(own, curvature{i, i, second})
		b.hessian = append(b.hessian, curvature{i, i, floats.ScaleTo(direction, 0.5/h/h, second)})
	}
	return nil
}

// secondDerivative returns that of the drift along a short vector, on this side of any switch. Where the policy
// allows it, the difference spans a variable's change of sign, and so includes any undeclared kink there.
func (b *biasODE) secondDerivative(t float64, y, direction []float64) ([]float64, error) {
	moved, dy := make([]float64, b.size), make([]float64, b.size)
	line := func(x float64) model.State { return b.State(t, floats.AddScaledTo(moved, y, x, direction)) }
	for _, switches := range [...]margin.Switches{b.switches, b.switches.WithSigns()} {
		stencil, h := switches.Choose(margin.SecondDerivative, 1, line)
		sum := make([]float64, b.size)
		var err error
		for _, term := range stencil {
			err = cmp.Or(err, b.Drift(t, floats.AddScaledTo(moved, y, term.Offset*h, direction), dy))
			floats.Sub(dy, b.drift)
			floats.AddScaled(sum, term.Weight/(h*h), dy)
		}
		if err == nil {
			return sum, nil
		}
	}
	return nil, &ode.StallError{T: t} // The path is valid, but at the edge of the policy's domain.
}
