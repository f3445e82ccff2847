package theory

import (
	"errors"
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/margincheck/margincheck/internal/num/ode"
	"github.com/margincheck/margincheck/theory/internal/margin"
)

// switchedAt returns a flow with the one switch g = 0.
func switchedAt(g func(t float64, y []float64) float64) *flow {
	return &flow{size: margin.Axes, switches: func(dst []float64, t float64, y []float64) []float64 { return append(dst, g(t, y)) }}
}

// crossing is at t = 1, with Σ = variance·I.
func crossing(y, before, after margin.Vector, variance float64) (ode.Crossing, triangle) {
	c := ode.Crossing{T: 1, Y: append(y[:], make([]float64, triangleSize(margin.Axes))...), Before: before[:], After: after[:]}
	sigma := triangle(c.Y[margin.Axes:])
	for i := range margin.Axes {
		sigma.row(i)[i] = variance
	}
	return c, sigma
}

func TestAJumpOfAnySizeAndSignAppliesTheSaltationMatrix(t *testing.T) {
	const queries = 1e-3
	f := switchedAt(func(_ float64, y []float64) float64 {
		return y[margin.Norm] + queries*math.Log(y[margin.Queries]/queries)
	})
	gradient := mat.NewVecDense(margin.Axes, []float64{0, 1, 1, 0})
	for _, scale := range []float64{1e-9, -1e-9, 1, -1, 1e9} {
		for _, factor := range []float64{0, -1, 1.001, 3} {
			before := margin.Vector{1, 2, 3, 4}
			floats.Scale(scale, before[:])
			after := before
			floats.Scale(factor, after[:])
			c, sigma := crossing(margin.Vector{margin.Queries: queries}, before, after, 1)
			if err := f.crossSwitch(c); err != nil {
				t.Fatalf("from %g to %g: %v", before, after, err)
			}
			drift := mat.NewVecDense(margin.Axes, before[:])
			var saltation, want mat.Dense
			saltation.RankOne(mat.NewDiagDense(margin.Axes, []float64{1, 1, 1, 1}), (factor-1)/mat.Dot(gradient, drift), drift, gradient)
			want.Mul(&saltation, saltation.T())
			for i := range margin.Axes {
				if !floats.EqualApprox(sigma.row(i), want.RawRowView(i)[:i+1], 1e-7) {
					t.Errorf("from %g to %g: row %d is %g, want %g", before, after, i, sigma.row(i), want.RawRowView(i)[:i+1])
				}
			}
		}
	}
}

// A path that only grazes a switch gives the time of the jump no finite variance.
func TestGrazingMattersOnlyIfAScatteredDriftJumps(t *testing.T) {
	for _, sign := range []float64{1, -1} {
		f := switchedAt(func(t float64, y []float64) float64 { return sign * (y[margin.Norm] + t - 1) })
		grazing := margin.Vector{margin.Angle: -1e3, margin.Norm: -1 + 1.5e-6} // ġ is 0.75e-6 of the size of its terms.
		rounded := grazing
		rounded[margin.Angle] *= 1 + 1e-12
		for name, c := range map[string]struct {
			after    margin.Vector
			variance float64
			stalls   bool
		}{"a jump": {margin.Vector{}, 1, true}, "no scatter": {margin.Vector{}, 0, false}, "no jump": {rounded, 1, false}} {
			at, _ := crossing(margin.Vector{}, grazing, c.after, c.variance)
			err := f.crossSwitch(at)
			if _, stalled := errors.AsType[*ode.StallError](err); stalled != c.stalls {
				t.Errorf("%s, with the sign %g: got %v", name, sign, err)
			}
		}
	}
}

func TestAStencilStaysInsideItsWindow(t *testing.T) {
	const h = 1e-4
	for _, window := range [][2]float64{{-1, 1}, {-h / 2, 1}, {-1, h / 2}, {-h / 100, h / 100}} {
		inside := func(x float64) float64 { return min(x-window[0], window[1]-x) }
		f := switchedAt(func(_ float64, y []float64) float64 { return inside(y[margin.Norm]) })
		stencil, spacing := f.stencil(1, make([]float64, margin.Axes), margin.Norm, h)
		var slope float64
		for _, term := range stencil {
			if x := term.offset * spacing; inside(x) > 0 {
				slope += term.weight * math.Exp(x) / spacing
			}
		}
		if !(math.Abs(slope-1) < 1e-8) {
			t.Errorf("within %g the slope of exp at 0 is %g", window, slope)
		}
	}
}
