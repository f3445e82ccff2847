package selftrain

import (
	"math"
)

// TailBounds bound P(S ≤ q n), for a sum S of n independent Bernoulli variables
// whose chances have mean p. The tail is at most KL, which is at most Lemma.
type TailBounds struct {
	Lemma float64 // exp(n (q − p − q ln(q/p)))
	KL    float64 // exp(−n (q ln(q/p) + (1 − q) ln((1 − q)/(1 − p))))
}

// Chernoff returns the bounds, which are NaN unless n ≥ 1 and 0 < q ≤ p ≤ 1.
func Chernoff(n int, p, q float64) TailBounds {
	if !(n >= 1 && 0 < q && q <= p && p <= 1) {
		return TailBounds{math.NaN(), math.NaN()}
	}
	first, second := q*math.Log(q/p), 0.0
	if q < 1 {
		second = (1 - q) * math.Log((1-q)/(1-p))
	}
	return TailBounds{Lemma: math.Exp(float64(n) * (q - p - first)), KL: math.Exp(-float64(n) * (first + second))}
}

// Xi returns ξ(z) = 2z − 1 − ln 2z, for z > 0.
func Xi(z float64) float64 { return 2*z - 1 - math.Log(2*z) }

// EnsembleBound is Theorem 3.1. If a point's votes are correct independently,
// with mean chance p > 1/2, its ensemble errs with probability at most
//
//	exp(−(votes/2) ξ(p)).
//
// It is NaN with no vote, or for any other p.
func EnsembleBound(votes int, p float64) float64 {
	if !(votes >= 1 && 0.5 < p && p <= 1) {
		return math.NaN()
	}
	return math.Exp(-float64(votes) / 2 * Xi(p))
}
