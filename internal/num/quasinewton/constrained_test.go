package quasinewton

import (
	"math"
	"testing"
)

// The point of a disc about 0 that is nearest to (0.6, 0.8) lies on the ray to it, with λ = 1/radius − 1.
func TestConstrainedMinimumAndItsMultiplier(t *testing.T) {
	for _, radius := range []float64{0.1, 0.5, 1.2, math.Inf(1)} {
		l := Lagrangian{Multiplier: 0.5, Penalty: 10}
		r, err := l.Minimize(func(x []float64) (Evaluation, error) {
			dx, dy := x[0]-0.6, x[1]-0.8
			gradient := func(weight float64, dst []float64) { dst[0], dst[1] = 2*(dx+weight*x[0]), 2*(dy+weight*x[1]) }
			return Evaluation{dx*dx + dy*dy, x[0]*x[0] + x[1]*x[1] - radius*radius, gradient}, nil
		}, []float64{1, 0}, 1e-8, settings)
		length := min(radius, 1)
		miss := math.Hypot(r.X[0]-0.6*length, r.X[1]-0.8*length)
		if err != nil || !(miss < 1e-6) || !(math.Abs(l.Multiplier-(1/length-1)) < 1e-4) {
			t.Errorf("radius %g: got %v with λ = %g: %v", radius, r.X, l.Multiplier, err)
		}
	}
}
