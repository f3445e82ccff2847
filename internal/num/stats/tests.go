package stats

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/margincheck/margincheck/internal/num/numeric"
)

// Critical returns the number of standard errors that a mean of n values
// exceeds, in either direction, with probability alpha: Student's quantile.
// It is +Inf for n < 2.
func Critical(alpha float64, n int) float64 {
	switch {
	case n < 2:
		return math.Inf(1)
	case n > 500:
		// gonum's quantile fails in the far tail at many degrees of freedom (82 for
		// 5.03, at n = 1e5). Fisher's expansion is good to 1e-5 here.
		z, nu := -numeric.NormalQuantile(alpha/2), float64(n-1)
		return z * (1 + (z*z+1)/(4*nu) + (5*z*z*z*z+16*z*z+3)/(96*nu*nu))
	}
	return -distuv.StudentsT{Sigma: 1, Nu: float64(n - 1)}.Quantile(alpha / 2)
}

// KSDistance returns the largest gap between the distribution functions of two
// samples, or NaN if either is empty or holds a NaN.
func KSDistance(a, b []float64) float64 {
	if len(a) == 0 || len(b) == 0 {
		return math.NaN()
	}
	return stat.KolmogorovSmirnov(slices.Sorted(slices.Values(a)), nil, slices.Sorted(slices.Values(b)), nil)
}

// KSCritical returns the distance that samples of sizes n and m from one law
// exceed with probability at most alpha, from the bound 2 exp(−2D² nm/(n + m)).
// Ties only make it more cautious.
func KSCritical(alpha float64, n, m int) float64 {
	return math.Sqrt(math.Log(2/alpha) / 2 * (1/float64(n) + 1/float64(m)))
}
