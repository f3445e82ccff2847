package laws

import (
	"math"

	"github.com/margincheck/margincheck/internal/num/stats"
)

// Extrapolated carries a row's means to d = ∞, along a + b/d. A further term
// c/d² would move the result by c times curvature. One dimension is returned as it is.
func (s Study) Extrapolated(row Row) (estimate stats.Estimate, curvature float64) {
	var x, mean, se, planned []float64
	for k, e := range s.Ensembles {
		x, mean, se = append(x, 1/float64(e.D)), append(mean, row.ByDim[k].Mean()), append(se, row.ByDim[k].SE())
		// Weights from the sample's own spread would be correlated with its mean.
		planned = append(planned, 1/math.Sqrt(float64(e.D)*float64(e.Runs)))
	}
	switch len(x) {
	case 0:
		return stats.Estimate{Value: math.NaN(), SE: math.NaN()}, math.NaN()
	case 1:
		return stats.Estimate{Value: mean[0], SE: se[0]}, math.NaN()
	}
	weights := stats.PolynomialWeights(x, planned, 1, 0)
	for k, w := range weights {
		curvature += w * x[k] * x[k]
	}
	return stats.Combine(weights, mean, se), math.Abs(curvature)
}

// Distance returns the root-mean-square distance of the runs at the kth
// dimension from the ODE over the same times.
func (r Row) Distance(k int) stats.Estimate {
	rms := r.ByDim[k].RMS(r.Window)
	return stats.Estimate{Value: rms, SE: rms * r.ByDim[k].LogRMSError(r.Window)}
}

// Concentration returns the slope of the logarithm of [Row.Distance] against
// ln d. It needs two dimensions, and is −½ if the runs concentrate as usual.
func (s Study) Concentration(row Row) stats.Estimate {
	if len(s.Ensembles) < 2 {
		return stats.Estimate{Value: math.NaN(), SE: math.NaN()}
	}
	var x, y, se, planned []float64
	for k, e := range s.Ensembles {
		distance := row.Distance(k)
		x, y, se = append(x, math.Log(float64(e.D))), append(y, math.Log(distance.Value)), append(se, distance.SE/distance.Value)
		planned = append(planned, 1/math.Sqrt(float64(e.Runs)))
	}
	return stats.Combine(stats.PolynomialWeights(x, planned, 1, 1), y, se)
}
