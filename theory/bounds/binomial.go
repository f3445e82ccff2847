package bounds

import (
	"math"
	"math/big"
)

// coin is a probability p in (0, 1), and q = 1 − p. Each comes with what its
// rounding lost, so that k − np keeps its digits.
type coin struct{ p, pRest, q, qRest float64 }

func newCoin(p *big.Rat) (c coin) {
	split := func(x *big.Rat) (head, rest float64) {
		head = rounded(x)
		exact := new(big.Rat).SetFloat64(head)
		return head, rounded(exact.Sub(x, exact))
	}
	c.p, c.pRest = split(p)
	c.q, c.qRest = split(complement(p))
	return c
}

// logAtMost returns ln P(Bin(n, p) ≤ k), for k ≥ 0.
func (c coin) logAtMost(k, n int64) float64 {
	if k >= n {
		return 0
	}
	heads, tails := float64(k), float64(n-k)
	shortfall := math.FMA(float64(n), c.p, -heads) + float64(n)*c.pRest // np − k
	switch {
	case k == 0 && c.p < 0.5:
		return tails * math.Log1p(-c.p)
	case k == 0:
		return tails * math.Log(c.q)
	case shortfall+c.p < 0.5: // The fraction wants the tail that lies beyond the mean.
		return math.Log1p(-math.Exp(coin{c.q, c.qRest, c.p, c.pRest}.logAtMost(n-k-1, n)))
	}
	return c.logMass(heads, tails, shortfall) +
		math.Log(tails*c.p/betaFraction(tails, heads+1, c.q, c.p, shortfall+c.p))
}

// logMass returns the logarithm of the binomial probability of heads ≥ 1 and tails ≥ 1,
// in the saddle-point form of Loader (2000), in which nothing large cancels.
func (c coin) logMass(heads, tails, shortfall float64) float64 {
	n := heads + tails
	return stirlingError(n) - stirlingError(heads) - stirlingError(tails) + math.Log(n/(2*math.Pi*heads*tails))/2 -
		deviance(heads, n*c.p, -shortfall) - deviance(tails, n*c.q, shortfall)
}

// stirlingError returns ln n! − ln(√(2πn) (n/e)ⁿ).
func stirlingError(n float64) float64 {
	if n < 16 {
		logFactorial, _ := math.Lgamma(n + 1)
		return logFactorial - n*math.Log(n) + n - math.Log(2*math.Pi*n)/2
	}
	s := 1 / (n * n)
	return (1.0/12 - s*(1.0/360-s*(1.0/1260-s*(1.0/1680-s/1188)))) / n
}

// deviance returns x ln(x/mean) − (x − mean), given the difference x − mean.
func deviance(x, mean, difference float64) float64 {
	if x == 0 {
		return mean
	}
	v := difference / (x + mean)
	if math.Abs(v) > 0.3 {
		return x*math.Log(x/mean) - difference
	}
	sum, power := difference*v, 2*x*v
	for j := 3.0; j < 36; j += 2 { // ln(x/mean) = 2 artanh v, and 0.3³⁴ is below rounding.
		power *= v * v
		sum += power / j
	}
	return sum
}

// betaFraction returns xᵃyᵇ/(B(a, b) Iₓ(a, b)) for a whole b, given y = 1 − x and
// lead = a + 1 − (a + b)x > 0. It is the continued fraction of DiDonato and Morris
// (1992), whose terms are all positive, evaluated by Lentz's method.
func betaFraction(a, b, x, y, lead float64) float64 {
	value := a / (a + 1) * lead
	upper, lower := value, 0.0
	for j := 1.0; j < b; j++ {
		w := j * (b - j) * x / (a + 2*j - 1)
		numerator := (a + j - 1) * (a + b + j - 1) * w * x / (a + 2*j - 1)
		denominator := j + w + (a+j)/(a+2*j+1)*(lead+j*(1+y))
		upper, lower = denominator+numerator/upper, 1/(denominator+numerator*lower)
		value *= upper * lower
		if math.Abs(upper*lower-1) < 1e-15 { // Successive values lie on both sides of the limit.
			break
		}
	}
	return value
}
