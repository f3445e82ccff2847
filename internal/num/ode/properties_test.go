package ode

import (
	"context"
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"github.com/margincheck/margincheck/internal/proptest"
)

func TestMain(m *testing.M) { proptest.Main(m) }

func acrossScales(t *rapid.T, name string, lo, hi float64) float64 {
	return proptest.LogUniform(lo, hi).Draw(t, name)
}

// The solution is ln(1 + t) + exp(−λt), however stiff λ makes it.
func TestRelaxationAtEveryRate(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rate, end := acrossScales(t, "rate", 1e-3, 1e9), acrossScales(t, "end", 1e-3, 1e9)
		var calls int
		s := NewSolver(scalar(func(t, y float64) float64 { return rate*(math.Log1p(t)-y) + 1/(1+t) }, &calls), 0,
			[]float64{1})
		want := math.Log1p(end) + math.Exp(-rate*end)
		if err := s.Advance(context.Background(), end); err != nil ||
			!(math.Abs(s.Y[0]/want-1) < 1e-8) || calls > 50000 {
			t.Fatalf("y = %.12g, %v after %d calls; want %.12g", s.Y[0], err, calls, want)
		}
	})
}

func TestNewtonSolvesTheCollocationSystem(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n, h := rapid.IntRange(2, 6).Draw(t, "n"), acrossScales(t, "h", 1e-3, 1e3)
		leading, functions := rapid.IntRange(1, n).Draw(t, "leading"), rapid.IntRange(0, 2).Draw(t, "functions")
		fill := func(v []float64, lo, hi float64) []float64 {
			for i := range v {
				v[i] = proptest.Uniform(lo, hi).Draw(t, "entry")
			}
			return v
		}
		var w newton
		want, r := fill(make([]float64, stages*n), -1, 1), make([]float64, stages*n)
		copy(r, want)
		for j := range stages {
			jacobian, z := &w.jacobians[j], want[j*n:(j+1)*n]
			jacobian.Reset(n, leading, functions)
			fill(jacobian.Diagonal[leading:], -2, -1)
			product := floats.MulTo(make([]float64, n), jacobian.Diagonal, z)
			for hub, column := range jacobian.Columns {
				if fill(column, -1, 1); hub < leading {
					floats.AddScaled(product, z[hub], column)
				} else {
					floats.AddScaled(product, floats.Dot(fill(jacobian.Rows[hub-leading], -1, 1), z), column)
				}
			}
			for k := range stages {
				floats.AddScaled(r[k*n:(k+1)*n], -h*radauRows[k][j], product)
			}
		}
		w.factorize(h, fill(make([]float64, n), 1e-12, 1e-9))
		if w.solve(r); !floats.EqualApprox(r, want, 1e-7) {
			t.Fatalf("got %v, want %v", r, want)
		}
	})
}
