package stats

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/margincheck/margincheck/internal/num/numeric"
)

// Each fit of a law in t is a plain function of one curve. The points along a run are
// strongly correlated, so residuals say nothing of a fit's error: [Jackknife]
// takes it from the differences between independent runs.

// Slope returns the least-squares slope of y against x.
func Slope(x, y []float64) float64 {
	_, slope := stat.LinearRegression(x, y, nil, false)
	return slope
}

// Exponent fits y = b t^α, and returns α.
func Exponent(t, y []float64) float64 { return Slope(apply(math.Log, t), apply(math.Log, y)) }

// GrowthCoefficient fits y = a + b t^α, or y = a + b ln t if α is 0, and returns b.
func GrowthCoefficient(t, y []float64, alpha float64) float64 {
	if alpha == 0 {
		return Slope(apply(math.Log, t), y)
	}
	return Slope(apply(func(t float64) float64 { return math.Pow(t, alpha) }, t), y)
}

// RiseExponent returns the α at which a + b t^α passes through the first, middle
// and last points. It is 0 for a + b ln t, and so tells a logarithm from a power
// whatever a is, which [Exponent] cannot. It is NaN unless both rises have one sign.
func RiseExponent(t, y []float64) float64 {
	middle, last := len(t)/2, len(t)-1
	early, late := math.Log(t[middle]/t[0]), math.Log(t[last]/t[middle])
	target := math.Log((y[last] - y[middle]) / (y[middle] - y[0]))
	if !numeric.Finite(target) {
		return math.NaN()
	}
	reach := 600 / max(early, late) // keeps the exponentials finite
	alpha, err := numeric.Root(func(alpha float64) float64 {
		if alpha == 0 {
			return math.Log(late/early) - target
		}
		return math.Log(-math.Expm1(alpha*late)/math.Expm1(-alpha*early)) - target
	}, -reach, reach, 1e-14)
	if err != nil {
		return math.NaN()
	}
	return alpha
}

// Jackknife returns a statistic of the mean curve of independent runs. Its
// standard error comes from leaving out one whole run at a time, and is NaN for one run.
func Jackknife(runs [][]float64, statistic func(mean []float64) float64) Estimate {
	n := float64(len(runs))
	mean := make([]float64, len(runs[0]))
	for _, run := range runs {
		floats.AddScaled(mean, 1/n, run)
	}
	estimate := Estimate{Value: statistic(mean), SE: math.NaN()}
	if n < 2 {
		return estimate
	}
	var without Moments
	rest := make([]float64, len(mean))
	for _, run := range runs {
		for i := range rest {
			rest[i] = mean[i] + (mean[i]-run[i])/(n-1)
		}
		without.Add(statistic(rest))
	}
	estimate.SE = (n - 1) * without.SE()
	return estimate
}

func apply(f func(float64) float64, x []float64) []float64 {
	y := make([]float64, len(x))
	for i := range x {
		y[i] = f(x[i])
	}
	return y
}
