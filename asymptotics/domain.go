package asymptotics

import (
	"math"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/model"
)

// c0 is √(2/π), the density of |ω|/√q at 0.
const c0 = math.Sqrt2 / math.SqrtPi

// validate holds η and Δ to the ranges of a problem.
func validate(eta, delta float64) error {
	return model.Problem{Rule: model.Adatron{}, Eta: eta, Delta: delta, Q0: 1}.ValidateLearner()
}

// myopicWidth returns z, the threshold of the myopic rule in units of √q tan θ.
func myopicWidth(eta, delta float64) (float64, error) {
	if err := validate(eta, delta); err != nil {
		return 0, err
	}
	switch {
	case delta >= 0.5:
		return 0, fail.NoAnswer("no law at Δ = %g: for Δ ≥ ½ a label costs at least as much as a guess, "+
			"so once m ≥ 0 the myopic rule never queries, and the cost is linear", delta)
	case delta == 0:
		return 0, fail.NoAnswer("no law at Δ = 0: labels are free, so the myopic rule queries everything and has no threshold")
	}
	return -numeric.NormalQuantile(delta), nil
}

// missed returns φ(z) − zΦ(−z) = ∫ Φ(−a) da from z to ∞: the mistakes outside the threshold.
func missed(z float64) float64 { return numeric.NormalPDF(z) - z*numeric.NormalCDF(-z) }

// rootAbove returns the first root above start of a function that is negative up to it.
func rootAbove(f func(float64) float64, start float64) (float64, error) {
	const ratio = 1.25
	low := start
	for f(low*ratio) < 0 && numeric.Finite(low) {
		low *= ratio
	}
	return numeric.Root(f, low, low*ratio, 0)
}
