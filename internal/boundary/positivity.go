package boundary

import (
	"math"

	"github.com/margincheck/margincheck/internal/num/numeric"
)

// Prior is a Beta distribution, as pseudo-counts of each label. Both are above 0.
type Prior struct{ Positive, Negative float64 }

func (p Prior) weight() float64 { return p.Positive + p.Negative }

// Posterior returns the distribution after k positives among n labels.
func (p Prior) Posterior(k, n float64) Prior { return Prior{p.Positive + k, p.Negative + n - k} }

// Mean returns the mean. That of a network's posterior is its score.
func (p Prior) Mean() float64 { return p.Positive / p.weight() }

// Population draws each input's positivity s from Prior. Training keeps every
// positive label, and a negative one with probability 1/Tau.
type Population struct {
	Prior Prior
	Tau   float64 // from 1 to 1e4
}

// Positivity returns the mean of s given k positives among n kept labels,
//
//	E = a/(cτ) · F(B+1, a+1; c+1; z) / F(B, a; c; z),
//
// with a = k + b₁, B = b₁ + b₀, c = n + B and z = 1 − 1/τ. It returns NaN outside
// 0 ≤ k ≤ n or the ranges of the fields, and where F overflows.
func (p Population) Positivity(k, n float64) float64 {
	b := p.Prior.weight()
	if !(0 <= k && k <= n && 1 <= p.Tau && p.Tau <= 1e4 && p.Prior.Positive > 0 && p.Prior.Negative > 0 &&
		numeric.Finite(n+b)) {
		return math.NaN()
	}
	a, c, z := k+p.Prior.Positive, n+b, 1-1/p.Tau
	return a / (c * p.Tau) * hypergeometric(b+1, a+1, c+1, z) / hypergeometric(b, a, c, z)
}

// hypergeometric sums Gauss's series F(p, q; r; z), for p > 0, 0 < q ≤ r and 0 ≤ z < 1.
func hypergeometric(p, q, r, z float64) float64 {
	sum, term := 1.0, 1.0
	for j := 0.0; numeric.Finite(sum); j++ {
		growth := (p + j) / (j + 1)
		term *= growth * (q + j) / (r + j) * z
		sum += term
		// No later ratio of terms exceeds this one, so a geometric series bounds the rest.
		if ratio := max(growth, 1) * z; ratio < 1 && term <= 0x1p-54*sum*(1-ratio) {
			return sum
		}
	}
	return math.NaN()
}

// RescaledPositivity returns (k + b₁)/(k + τ(n − k) + B), which counts each kept
// negative τ times. It equals [Population.Positivity] at τ = 1, and otherwise
// only as n → ∞.
func (p Population) RescaledPositivity(k, n float64) float64 {
	return (k + p.Prior.Positive) / (k + p.Tau*(n-k) + p.Prior.weight())
}

// Network is an idealised posterior network: given an input's labels, it
// outputs the posterior of its own prior.
type Network struct{ Prior Prior }

// Gamma returns γ = M/n, the weight of the prior over that of n > 0 labels.
func (w Network) Gamma(n float64) float64 { return w.Prior.weight() / n }

// TrainPositivity returns k/n = score − (ω − score)γ, where ω is the prior's mean.
func (w Network) TrainPositivity(score, n float64) float64 {
	return score - (w.Prior.Mean()-score)*w.Gamma(n)
}

// Bias returns the score minus the expected positivity when τ = 1,
//
//	γ (score (ν − 1) + ω − ξν) / (1 + νγ),
//
// where ξ is the mean of the true prior, and ν its weight over the network's.
func (w Network) Bias(score, n float64, truth Prior) float64 {
	gamma, nu := w.Gamma(n), truth.weight()/w.Prior.weight()
	return gamma * (score*(nu-1) + w.Prior.Mean() - truth.Mean()*nu) / (1 + nu*gamma)
}
