package boundary

import "math"

// Entropy returns the differential entropy of Beta(a, b) in nats,
//
//	ln B(a, b) − (a−1)ψ(a) − (b−1)ψ(b) + (a+b−2)ψ(a+b).
//
// That of a network's posterior is its uncertainty. The terms cancel, so the
// absolute error is about 1e-15 (a+b) ln(a+b). It is NaN unless a, b > 0.
func (p Prior) Entropy() float64 {
	a, b := p.Positive, p.Negative
	if !(a > 0 && b > 0) {
		return math.NaN()
	}
	part := func(x, shift float64) float64 {
		logGamma, _ := math.Lgamma(x)
		return logGamma - (x-shift)*digamma(x)
	}
	return part(a, 1) + part(b, 1) - part(a+b, 2)
}

// digamma returns ψ(x) for x > 0, to a few roundings. gonum's is off by up to 5e-11,
// and the entropy multiplies that error by a + b.
func digamma(x float64) float64 {
	var sum float64
	for ; x < 16; x++ {
		sum -= 1 / x
	}
	r := 1 / (x * x)
	series := r * (1.0/12 - r*(1.0/120-r*(1.0/252-r*(1.0/240-r/132))))
	return sum + math.Log(x) - 0.5/x - series
}
