package boundary

import (
	"math"
	"slices"
)

// SingleThreshold (ST) returns the t for which "score ≥ t" is the best allowed
// rule, or +∞ if that is to select nothing. It takes O(N log N).
func SingleThreshold(rows []Row, bound Bound) float64 {
	all := Total(rows)
	positives, negatives := make([]float64, 0, all.TP), make([]float64, 0, all.Count-all.TP)
	for _, row := range rows {
		if row.Positive {
			positives = append(positives, row.Score)
		} else {
			negatives = append(negatives, row.Score)
		}
	}
	slices.Sort(positives)
	slices.Sort(negatives)
	// The best rule starts at a positive's score. Recall falls as t rises, so it is the first one allowed.
	below := 0
	for i, t := range positives {
		for below < len(negatives) && negatives[below] < t {
			below++
		}
		if (i == 0 || positives[i-1] < t) && bound.Allows(all.minus(Tally{i, i + below})) {
			return t
		}
	}
	return math.Inf(1)
}

// AtLeast returns the tally of the rows whose score reaches the threshold.
func AtLeast(rows []Row, threshold float64) (t Tally) {
	for _, row := range rows {
		if row.Score >= threshold {
			t.add(row.Positive)
		}
	}
	return t
}

// Greedy (GMT) gives each level the best threshold that the bound allows within
// that level alone. It takes O(KL).
func Greedy(g Grid, bound Bound) Heights {
	heights := make(Heights, len(g))
	for i, level := range g {
		sums := tops(level)
		for h, t := range sums {
			if bound.Allows(t) && t.beats(sums[heights[i]]) {
				heights[i] = h
			}
		}
	}
	return heights
}
