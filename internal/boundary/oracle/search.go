package oracle

import (
	"math"
	"math/big"
	"slices"
)

// Outcome is the positives and the rows that a boundary selects.
type Outcome struct{ TP, Count int }

// Sigma is a bound on precision, as a numerator and a denominator. Their
// products with a number of rows must fit in 63 bits.
type Sigma [2]int64

// Feasible reports whether an outcome meets the bound.
func (s Sigma) Feasible(o Outcome) bool { return int64(o.TP)*s[1] >= s[0]*int64(o.Count) }

// better returns the candidate if it is feasible and has more positives than the best, or as many in fewer rows.
func (s Sigma) better(best, candidate Outcome) Outcome {
	if s.Feasible(candidate) && slices.Compare([]int{candidate.TP, best.Count}, []int{best.TP, candidate.Count}) > 0 {
		return candidate
	}
	return best
}

// Problem is a grid with P[i][j] positives among N[i][j] rows in level i and score bin j.
type Problem struct {
	P, N  [][]int
	Sigma Sigma
}

// Recount returns the outcome when level i selects its top h[i] bins.
func (p Problem) Recount(h []int) (o Outcome) {
	for i := range p.P {
		for j := range p.P[i] {
			if len(p.P[i])-j <= h[i] {
				o.TP, o.Count = o.TP+p.P[i][j], o.Count+p.N[i][j]
			}
		}
	}
	return o
}

// Optimum tries all (L+1)^K boundaries.
func (p Problem) Optimum() Outcome { return p.bestWhere(func([]int) bool { return true }) }

// BestMonotone tries the boundaries with h₁ ≥ h₂ ≥ … ≥ h_K.
func (p Problem) BestMonotone() Outcome {
	return p.bestWhere(func(h []int) bool { return slices.IsSortedFunc(h, func(a, b int) int { return b - a }) })
}

// BestConstant tries the boundaries that are the same in every level.
func (p Problem) BestConstant() Outcome {
	return p.bestWhere(func(h []int) bool { return slices.Min(h) == slices.Max(h) })
}

func (p Problem) bestWhere(admitted func(h []int) bool) (best Outcome) {
	h := make([]int, len(p.P))
	for {
		if admitted(h) {
			best = p.Sigma.better(best, p.Recount(h))
		}
		i := 0
		for ; i < len(h) && h[i] == len(p.P[i]); i++ {
			h[i] = 0
		}
		if i == len(h) {
			return best
		}
		h[i]++
	}
}

func (p Problem) level(i int) Problem { return Problem{p.P[i : i+1], p.N[i : i+1], p.Sigma} }

// LevelByLevel adds up the optimum of each level alone.
func (p Problem) LevelByLevel() (sum Outcome) {
	for i := range p.P {
		o := p.level(i).Optimum()
		sum.TP, sum.Count = sum.TP+o.TP, sum.Count+o.Count
	}
	return sum
}

// OptimumByRows reaches grids too large for [Problem.Optimum], in O(KLN). It
// tabulates the most positives for every number of rows, and discards nothing.
func (p Problem) OptimumByRows() (best Outcome) {
	most := []int{0}
	for i := range p.P {
		bins := len(p.P[i])
		next := slices.Repeat([]int{math.MinInt}, len(most)+p.level(i).Recount([]int{bins}).Count)
		for h := range bins + 1 {
			top := p.level(i).Recount([]int{h})
			for rows, tp := range most {
				next[rows+top.Count] = max(next[rows+top.Count], tp+top.TP)
			}
		}
		most = next
	}
	for rows, tp := range most {
		if tp >= 0 {
			best = p.Sigma.better(best, Outcome{tp, rows})
		}
	}
	return best
}

// IsotonicRates returns each bin's fitted rate by the min-max formula: the
// greatest over a ≤ j of the least over b ≥ j of the pooled rate of bins a to b.
// An empty bin has nil.
func IsotonicRates(p, n []int) []*big.Rat {
	rates := make([]*big.Rat, len(p))
	for j := range p {
		if n[j] == 0 {
			continue
		}
		var lows []Outcome
		for a := range j + 1 {
			var pools []Outcome
			for b := j; b < len(p); b++ {
				pools = append(pools, Outcome{sum(p[a : b+1]), sum(n[a : b+1])})
			}
			lows = append(lows, slices.MinFunc(pools, byRate))
		}
		fit := slices.MaxFunc(lows, byRate)
		rates[j] = big.NewRat(int64(fit.TP), int64(fit.Count))
	}
	return rates
}

func byRate(a, b Outcome) int { return a.TP*b.Count - b.TP*a.Count }

func sum(values []int) (total int) {
	for _, v := range values {
		total += v
	}
	return total
}

// BestCutOff tries every cut-off on the [IsotonicRates] of all levels. It also
// returns the positives that the next lower cut-off would add, or 0.
func (p Problem) BestCutOff() (best Outcome, next int) {
	var rates []*big.Rat
	for i := range p.P {
		rates = append(rates, IsotonicRates(p.P[i], p.N[i])...)
	}
	positives, rows := slices.Concat(p.P...), slices.Concat(p.N...)
	var outcomes []Outcome
	for _, cut := range rates {
		var o Outcome
		for cell, rate := range rates {
			if cut != nil && rate != nil && rate.Cmp(cut) >= 0 {
				o.TP, o.Count = o.TP+positives[cell], o.Count+rows[cell]
			}
		}
		best, outcomes = p.Sigma.better(best, o), append(outcomes, o)
	}
	for _, o := range outcomes {
		if gain := o.TP - best.TP; gain > 0 && (next == 0 || gain < next) {
			next = gain
		}
	}
	return best, next
}

// LargestSubsetSum tries every subset of the items for the largest sum that is at most the target.
func LargestSubsetSum(items []int, target int) int {
	if len(items) == 0 {
		return 0
	}
	without := LargestSubsetSum(items[1:], target)
	if items[0] > target {
		return without
	}
	return max(without, items[0]+LargestSubsetSum(items[1:], target-items[0]))
}
