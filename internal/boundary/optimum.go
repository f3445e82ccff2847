package boundary

import (
	"cmp"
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

// A state is a selection from some levels, with the height that it gives the last of them.
type state struct{ tp, count, height int32 }

func (s state) tally() Tally { return Tally{int(s.tp), int(s.count)} }

// General returns the best allowed boundary on any grid. Its table is indexed by
// positives, which are fewer than rows: the fewest rows that hold exactly t
// positives of the first i levels are
//
//	C(i, t) = min over h of C(i−1, t − Pᵢ(h)) + Nᵢ(h).
//
// Only the [frontier] of each level is kept. At worst it takes O(KLP) for P
// positives; the problem is NP-hard, so nothing polynomial in log P is known.
func General(ctx context.Context, g Grid, bound Bound, force bool) (Heights, error) {
	options := make([][]state, len(g))
	for i, level := range g {
		options[i] = frontier(levelOptions(level), bound)
	}
	if err := generalWork(options).check(force); err != nil {
		return nil, err
	}
	// spare is the selection from the levels still to come that has the most slack.
	var spare Tally
	for _, level := range options {
		spare = spare.plus(level[0].tally())
	}
	fronts := [][]state{{{}}}
	var scratch []state
	for i, level := range options {
		var err error
		if scratch, err = extend(ctx, scratch, fronts[i], level); err != nil {
			return nil, err
		}
		spare = spare.minus(level[0].tally())
		hopeless := func(s state) bool { return !bound.Allows(s.tally().plus(spare)) }
		fronts = append(fronts, slices.Clone(slices.DeleteFunc(frontier(scratch, bound), hopeless)))
	}

	heights := make(Heights, len(g))
	tp := fronts[len(g)][len(fronts[len(g)])-1].tp
	for i := len(g) - 1; i >= 0; i-- {
		at, _ := slices.BinarySearchFunc(fronts[i+1], tp, func(s state, tp int32) int { return cmp.Compare(s.tp, tp) })
		heights[i] = int(fronts[i+1][at].height)
		tp -= int32(tops(g[i])[heights[i]].TP)
	}
	return heights, nil
}

// levelOptions returns the lowest height for each number of positives that a level can give.
func levelOptions(level []Tally) (options []state) {
	for h, t := range tops(level) {
		options = append(options, state{int32(t.TP), int32(t.Count), int32(h)})
	}
	return slices.CompactFunc(options, func(a, b state) bool { return a.tp == b.tp })
}

// frontier filters, in place, states whose positives increase strictly. It drops
// each one that a later state matches in slack, TP − σ·count: whatever completes
// the one within the bound completes the other too, with more positives.
func frontier(states []state, bound Bound) []state {
	kept := states[:0]
	for _, s := range states {
		for len(kept) > 0 {
			if gain := s.tally().minus(kept[len(kept)-1].tally()); gain.Count > 0 && !bound.Allows(gain) {
				break
			}
			kept = kept[:len(kept)-1]
		}
		kept = append(kept, s)
	}
	return kept
}

// extend adds one level to a frontier. It returns, in dst's memory, the smallest
// selection for each number of positives that can be reached.
func extend(ctx context.Context, dst, front, options []state) ([]state, error) {
	const none = math.MaxInt32
	least := front[0].tp + options[0].tp
	size := int(front[len(front)-1].tp + options[len(options)-1].tp - least + 1)
	dst = slices.Grow(dst[:0], size)[:size]
	for t := range dst {
		dst[t] = state{tp: least + int32(t), count: none}
	}
	for _, option := range options {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for _, s := range front {
			if to := &dst[s.tp+option.tp-least]; s.count+option.count < to.count {
				to.count, to.height = s.count+option.count, option.height
			}
		}
	}
	return slices.DeleteFunc(dst, func(s state) bool { return s.count == none }), nil
}

// generalWork bounds each frontier by the choices so far, and by their range of positives.
func generalWork(options [][]state) (w work) {
	const stateBytes = 12
	states, span := 1.0, 1.0
	for _, level := range options {
		span += float64(level[len(level)-1].tp - level[0].tp)
		w.steps += states*float64(len(level)) + span
		states = min(states*float64(len(level)), span)
		w.bytes += stateBytes * states
	}
	w.bytes += stateBytes * span
	return w
}

// The limits on one dynamic programme.
const (
	maxSteps       = 1e10
	maxBytes       = 400e6
	maxForcedBytes = 8e9
)

// work is an upper bound on what a dynamic programme needs, known before it starts.
type work struct{ steps, bytes float64 }

func (w work) check(force bool) error {
	const advice = "use fewer levels or bins"
	switch {
	case w.bytes > maxForcedBytes:
		return fail.Invalid("it may need %.1f GB, and the limit is %g GB even when forced; %s",
			w.bytes/1e9, maxForcedBytes/1e9, advice)
	case force:
		return nil
	case w.bytes > maxBytes:
		return fail.TooMuchWork(fail.Invalid("it may need %.0f MB, and the limit is %g MB; %s",
			w.bytes/1e6, maxBytes/1e6, advice))
	case w.steps > maxSteps:
		return fail.TooMuchWork(fail.Invalid("it may take %.2g steps, and the limit is %g; %s",
			w.steps, maxSteps, advice))
	}
	return nil
}
