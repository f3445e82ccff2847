package rng

// Binomial returns the number of successes in n ≥ 0 trials of chance p, in time
// O(log n). Of n uniforms, the k-th smallest is Beta(k, n + 1 − k): drawing it
// settles half the trials (Devroye, 1986, X.4.3). Samplers that reject by ln Γ
// lose their digits long before n = 1e18.
func (s *Source) Binomial(n int64, p float64) (successes int64) {
	for n > 16 {
		k := n / 2
		below, above := newChiSquare(2*float64(k)), newChiSquare(2*float64(n+1-k))
		x := below.Draw(s)
		x /= x + above.Draw(s)
		if x < p {
			successes, n, p = successes+k, n-k, (p-x)/(1-x)
		} else {
			n, p = k-1, p/x
		}
	}
	for range n {
		if s.Float64() < p {
			successes++
		}
	}
	return successes
}
