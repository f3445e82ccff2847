package numeric

import (
	"errors"
	"math"
	"slices"
	"testing"
)

func TestGaussIsExactUpToItsDegree(t *testing.T) {
	for n := 1; n <= 25; n++ {
		rule := Gauss(n)
		for _, degree := range []int{0, 1, 2*n - 1} {
			var sum float64
			for i, x := range rule.Nodes {
				sum += rule.Weights[i] * math.Pow(x, float64(degree))
			}
			if got := sum * float64(degree+1); math.Abs(got-1) > 1e-12 || !slices.IsSorted(rule.Nodes) {
				t.Errorf("n = %d integrates x^%d to %.15g of its value", n, degree, got)
			}
		}
	}
}

func TestIntegral(t *testing.T) {
	for _, c := range []struct {
		name   string
		f      func(float64) float64
		breaks []float64
		want   float64
	}{
		{"normal density", NormalPDF, []float64{-12, 12}, 1},
		{"singular slope", math.Sqrt, []float64{0, 1}, 2.0 / 3},
		{"kink", func(x float64) float64 { return math.Abs(x - 0.3) }, []float64{0, 1}, 0.29},
		{"narrow peak", func(x float64) float64 { return NormalPDF(x * 1e9) }, []float64{0, 1e-8, 1}, 0.5e-9},
	} {
		if got, err := Integral(c.f, 1e-12, c.breaks...); err != nil || math.Abs(got/c.want-1) > 1e-10 {
			t.Errorf("%s: got %.15g, %v; want %.15g", c.name, got, err, c.want)
		}
	}
	if _, err := Integral(func(x float64) float64 { return math.Sin(1e9 * x) }, 1e-12, 0,
		1); !errors.Is(err, ErrRough) {
		t.Errorf("a wild integrand gave the error %v", err)
	}
}

func TestRoot(t *testing.T) {
	for _, c := range []struct {
		name      string
		f         func(float64) float64
		want      float64
		mostCalls int
	}{
		{"smooth", math.Cos, math.Pi / 2, 12},
		{"tiny root", func(x float64) float64 { return x - 1e-200 }, 1e-200, 12},
		{"at an end", func(x float64) float64 { return x - 3 }, 3, 2},
		{"jump", func(x float64) float64 { return math.Copysign(1, x-0.7) }, 0.7, 70},
		{"flat", func(x float64) float64 { return math.Pow(x-1, 9) }, 1, 200},
	} {
		calls := 0
		got, err := Root(func(x float64) float64 { calls++; return c.f(x) }, 0, 3, 0)
		if err != nil || math.Abs(got/c.want-1) > 2e-15 || calls > c.mostCalls {
			t.Errorf("%s: got %.17g, %v in %d calls; want %.17g", c.name, got, err, calls, c.want)
		}
	}
	if _, err := Root(math.Exp, 0, 1, 0); !errors.Is(err, ErrNoBracket) {
		t.Errorf("no root gave the error %v", err)
	}
}

func TestNormalTailKeepsItsDigits(t *testing.T) {
	const tail = 7.619853024160527e-24 // Φ(−10)
	if got := NormalCDF(-10); math.Abs(got/tail-1) > 1e-13 {
		t.Errorf("Φ(−10) = %g", got)
	}
	if got := NormalQuantile(tail); math.Abs(got+10) > 1e-13 {
		t.Errorf("its quantile = %g", got)
	}
	if got := NormalQuantile(2); !math.IsNaN(got) {
		t.Errorf("NormalQuantile(2) = %g, want NaN", got)
	}
}
