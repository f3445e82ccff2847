package stats

import (
	"math"

	"gonum.org/v1/gonum/mat"
)

// Estimate is a value with its standard error.
type Estimate struct{ Value, SE float64 }

// PolynomialWeights returns the weights w for which Σ wᵢyᵢ is one coefficient
// of the polynomial of this degree, fitted by weighted least squares to values
// yᵢ at distinct xᵢ with standard errors seᵢ > 0. They are NaN if there is no fit.
func PolynomialWeights(x, se []float64, degree, coefficient int) []float64 {
	weights := make([]float64, len(x))
	var reach float64
	for _, v := range x {
		reach = max(reach, math.Abs(v))
	}
	design, scaling := mat.NewDense(len(x), degree+1, nil), mat.NewDense(len(x), len(x), nil)
	for i := range x {
		scaling.Set(i, i, se[0]/se[i])
		for k := 0; k <= degree; k++ {
			design.Set(i, k, math.Pow(x[i]/reach, float64(k))*se[0]/se[i])
		}
	}
	var solution mat.Dense
	fits := len(x) > degree && solution.Solve(design, scaling) == nil
	for i := range weights {
		weights[i] = math.NaN()
		if fits {
			weights[i] = solution.At(coefficient, i) / math.Pow(reach, float64(coefficient))
		}
	}
	return weights
}

// Combine returns Σ wᵢyᵢ for independent yᵢ with standard errors seᵢ.
func Combine(weights, y, se []float64) Estimate {
	var e Estimate
	for i, w := range weights {
		e.Value += w * y[i]
		e.SE = math.Hypot(e.SE, w*se[i])
	}
	return e
}

// Coefficient fits a polynomial as [PolynomialWeights] does, and returns one coefficient.
func Coefficient(x, y, se []float64, degree, coefficient int) Estimate {
	return Combine(PolynomialWeights(x, se, degree, coefficient), y, se)
}

// Misfit returns the χ² of the best straight line through values yᵢ with standard errors seᵢ > 0.
func Misfit(x, y, se []float64) (chiSquare float64) {
	intercept, slope := Coefficient(x, y, se, 1, 0).Value, Coefficient(x, y, se, 1, 1).Value
	for i := range x {
		residual := (y[i] - intercept - slope*x[i]) / se[i]
		chiSquare += residual * residual
	}
	return chiSquare
}
