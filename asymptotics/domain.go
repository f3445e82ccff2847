package asymptotics

import (
	"math"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/model"
)

// c0 is √(2/π), the density of |ω|/√q at 0.
const c0 = math.Sqrt2 / math.SqrtPi

// flips is the chance ρ that a label is flipped, from 0 to below ½.
type flips float64

// clean returns k = 1 − 2ρ, the share of the signal that the flips leave.
func (rho flips) clean() float64 { return 1 - 2*float64(rho) }

// validate holds ρ, η and Δ to the ranges of a problem.
func (rho flips) validate(eta, delta float64) error {
	noise := model.Noise{Flip: float64(rho)}
	return model.Problem{Rule: model.Adatron{}, Eta: eta, Delta: delta, Q0: 1, Noise: noise}.ValidateLearner()
}

// myopicWidth returns z, the threshold of the myopic policy in units of √q S/cos θ.
func (rho flips) myopicWidth(eta, delta float64) (float64, error) {
	if err := rho.validate(eta, delta); err != nil {
		return 0, err
	}
	switch {
	case delta >= 0.5:
		return 0, fail.NoAnswer("no law at Δ = %g: for Δ ≥ ½ a label costs at least as much as a guess, "+
			"so once m ≥ 0 the myopic policy never queries, and the cost is linear", delta)
	case delta <= float64(rho):
		return 0, rho.errCheap(delta, "the myopic policy queries everything; see the law of the policy \"all\"")
	}
	return -numeric.NormalQuantile((delta - float64(rho)) / rho.clean()), nil
}

// errCheap explains what follows from Δ ≤ ρ.
func (rho flips) errCheap(delta float64, consequence string) error {
	if rho == 0 {
		return fail.NoAnswer("no law at Δ = 0: labels are free, so %s", consequence)
	}
	return fail.NoAnswer("no law at Δ = %g, ρ = %g: for Δ ≤ ρ a label costs no more than even the teacher's guess, "+
		"so %s", delta, rho, consequence)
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

// rootNear returns a positive root of a function that is negative near 0, and positive far from it.
func rootNear(f func(float64) float64, guess float64) (float64, error) {
	for guess > 0 && f(guess) >= 0 {
		guess /= 2
	}
	return rootAbove(f, guess)
}
