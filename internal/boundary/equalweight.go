package boundary

import (
	"context"
	"math"
	"slices"

	"github.com/margincheck/margincheck/internal/fail"
)

// unreachable is −∞: no grid has enough positives to lift it to 0.
const unreachable = math.MinInt32

func requireEqual(g Grid) error {
	if least, most := g.cellSizes(); least != most {
		return fail.NoAnswer("it needs equal cells, and these hold %d to %d rows", least, most)
	}
	return nil
}

// bestBinCount returns the number of bins, each of w rows, whose best boundary is the best one allowed.
func bestBinCount(positives []int32, w int, bound Bound) (bins int) {
	for m, tp := range positives {
		if tp > positives[bins] && bound.Allows(Tally{int(tp), m * w}) {
			bins = m
		}
	}
	return bins
}

// EqualWeight (EW-DPMT) returns the best allowed boundary on a grid of equal
// cells, in O(K²L²). With Pᵢ(h) the positives in the top h bins of level i, the
// most positives in exactly m bins of the first i levels are
//
//	R(i, m) = max over h of R(i−1, m−h) + Pᵢ(h).
//
// Force lifts the limit on work, here and in the other dynamic programmes.
func EqualWeight(ctx context.Context, g Grid, bound Bound, force bool) (Heights, error) {
	if err := requireEqual(g); err != nil {
		return nil, err
	}
	k, l := float64(len(g)), float64(len(g[0]))
	if err := (work{steps: k * (k - 1) / 2 * l * l, bytes: 2 * k * (k + 1) * l}).check(force); err != nil {
		return nil, err
	}
	best := []int32{0}
	choices := make([][]int32, len(g))
	for i, level := range g {
		next := slices.Repeat([]int32{unreachable}, len(best)+len(level))
		choices[i] = make([]int32, len(next))
		for h, top := range tops(level) {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			for m, tp := range best {
				tp += int32(top.TP)
				if tp > next[m+h] {
					next[m+h], choices[i][m+h] = tp, int32(h)
				}
			}
		}
		best = next
	}
	heights := make(Heights, len(g))
	m := bestBinCount(best, g[0][0].Count, bound)
	for i := len(g) - 1; i >= 0; i-- {
		heights[i] = int(choices[i][m])
		m -= heights[i]
	}
	return heights, nil
}

// Monotone returns the best allowed boundary on a grid of equal cells whose
// score-bin threshold never falls as uncertainty rises: h₁ ≥ h₂ ≥ … ≥ h_K. With
// S(i, h, m) the most positives in m bins of the first i levels when hᵢ ≥ h,
//
//	S(i, h, m) = max(S(i, h+1, m), S(i−1, h, m−h) + Pᵢ(h)),
//
// which takes O(K²L²) in time and memory.
func Monotone(ctx context.Context, g Grid, bound Bound, force bool) (Heights, error) {
	if err := requireEqual(g); err != nil {
		return nil, err
	}
	bins := len(g[0])
	states := float64(len(g)) * float64(len(g)+1) / 2 * float64(bins) * float64(bins+1)
	if err := (work{steps: states, bytes: 4 * states}).check(force); err != nil {
		return nil, err
	}
	s := make([][][]int32, len(g)+1)
	s[0] = slices.Repeat([][]int32{{0}}, bins+1)
	for i, level := range g {
		s[i+1] = make([][]int32, bins+1)
		best, sums := slices.Repeat([]int32{unreachable}, (i+1)*bins+1), tops(level)
		for h := bins; h >= 0; h-- {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			for m, tp := range s[i][h] {
				best[m+h] = max(best[m+h], tp+int32(sums[h].TP))
			}
			s[i+1][h] = slices.Clone(best)
		}
	}
	heights := make(Heights, len(g))
	m, h := bestBinCount(s[len(g)][0], g[0][0].Count, bound), 0
	for i := len(g) - 1; i >= 0; i-- {
		for h < bins && s[i+1][h][m] == s[i+1][h+1][m] { // A greater height does as well.
			h++
		}
		heights[i] = h
		m -= h
	}
	return heights, nil
}
