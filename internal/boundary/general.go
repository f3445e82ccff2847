package boundary

import (
	"cmp"
	"context"
	"math"
	"slices"
)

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
