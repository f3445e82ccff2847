package validation

import (
	"cmp"
	"math"
	"slices"

	"github.com/margincheck/margincheck/theory/control"
)

// accuracy returns the difference from this value of the objective that means nothing.
func (l League) accuracy(value float64) float64 {
	const relative = 1e-5 // what package control vouches for
	if l.Task.Objective == control.Cost {
		return relative*value + 1e-10*l.Task.Horizon
	}
	// Each side may miss the budget by its slack. The error goes roughly as
	// exp(−cQ), so its elasticity in Q is about its own logarithm.
	elasticity := 1 - math.Log(value+1e-300)
	return value * (relative + 2*elasticity*budgetSlack/l.Task.Budget)
}

// overspends reports whether a policy buys more labels than the budget allows, beyond any doubt.
func (l League) overspends(r *Result) bool {
	return overspend(l.Task, r.Final.Queries-r.tolerance.Queries) > 0
}

// rank puts the policies among their rivals, and gives each row its gap.
func (l *League) rank() {
	// Among equals the optimum goes first, then a policy, and then another rival.
	key := func(r *Result) float64 {
		switch {
		case math.IsNaN(r.Value) || l.overspends(r):
			return math.Inf(1)
		case slices.Contains(r.Families, control.Optimum):
			return r.Value - 2*l.accuracy(r.Value)
		case !r.Rival():
			return r.Value - l.accuracy(r.Value)
		}
		return r.Value
	}
	l.Ranking = append(l.Ranking, l.Policies...)
	slices.SortStableFunc(l.Ranking, func(a, b *Result) int { return cmp.Compare(key(a), key(b)) })
	if first := l.Ranking[0]; l.Task.Problem.Network != nil && !math.IsInf(key(first), 1) {
		l.Best = first
	}
	for i, r := range l.Ranking {
		r.Regret, r.Gap = r.Final.Cost-r.Final.T*l.BayesRate, math.NaN()
		if math.IsInf(key(r), 1) {
			continue
		}
		r.Rank = i + 1
		if l.Best != nil {
			r.Gap = l.gap(r.Value)
		}
	}
	for _, r := range l.Ranking {
		l.findTies(r)
		l.compareOverTime(r)
	}
}

// findTies sets the range of ranks that a row may have: it can swap with any row whose interval meets its own.
func (l League) findTies(r *Result) {
	r.BestRank, r.WorstRank = r.Rank, r.Rank
	low, high := l.interval(r)
	for _, other := range l.Ranking {
		otherLow, otherHigh := l.interval(other)
		switch {
		case r.Rank == 0 || other.Rank == 0 || otherLow > high || otherHigh < low:
		case other.Rank < r.Rank:
			r.BestRank--
		case other.Rank > r.Rank:
			r.WorstRank++
		}
	}
}

// interval returns the values of the objective that cannot be told from a row's own.
func (l League) interval(r *Result) (low, high float64) {
	if r.Extrapolated() {
		return r.Low, r.High
	}
	half := max(l.accuracy(r.Value)/2, l.Task.Value(r.tolerance))
	return r.Value - half, r.Value + half
}

// compareOverTime sets the gap at each step of a path. All paths have the same times.
func (l League) compareOverTime(r *Result) {
	for i := range r.Path {
		r.Path[i].Gap = math.NaN()
		if l.Best != nil && i < len(l.Best.Path) {
			r.Path[i].Gap = (l.Task.Value(r.Path[i].Point) - l.Task.Value(l.Best.Path[i].Point)) / l.Best.Value
		}
	}
}

func (l League) gap(value float64) float64 {
	if math.Abs(value-l.Best.Value) <= l.accuracy(value) {
		return 0
	}
	return value/l.Best.Value - 1
}
