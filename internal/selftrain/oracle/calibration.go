package oracle

import "math"

// ECE returns (1/n) Σ over bins of |Σ (correct − confidence)|. It finds the
// members of each bin by comparing them with its edges.
func ECE(confidence []float64, correct []bool, bins int) (ece float64) {
	for bin := range bins {
		low, high := float64(bin)/float64(bins), float64(bin+1)/float64(bins)
		var gap float64
		for i, c := range confidence {
			if (low < c || bin == 0) && c <= high {
				gap -= c
				if correct[i] {
					gap++
				}
			}
		}
		ece += math.Abs(gap) / float64(len(confidence))
	}
	return ece
}
