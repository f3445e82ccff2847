package oracle

import "math/bits"

// Tail returns P(S ≤ most), for a sum S of independent Bernoulli variables with
// these chances, by convolution. Every term is positive, so no digits cancel.
func Tail(chances []float64, most int) (tail float64) {
	law := make([]float64, most+1)
	law[0] = 1
	for _, p := range chances {
		for s := most; s > 0; s-- {
			law[s] = law[s]*(1-p) + law[s-1]*p
		}
		law[0] *= 1 - p
	}
	for _, mass := range law {
		tail += mass
	}
	return tail
}

// EnumeratedTail is [Tail] as a sum over all 2ⁿ outcomes, for small n.
func EnumeratedTail(chances []float64, most int) (tail float64) {
	for outcome := range uint(1) << len(chances) {
		if bits.OnesCount(outcome) > most {
			continue
		}
		mass := 1.0
		for i, p := range chances {
			if outcome>>i&1 == 0 {
				p = 1 - p
			}
			mass *= p
		}
		tail += mass
	}
	return tail
}
