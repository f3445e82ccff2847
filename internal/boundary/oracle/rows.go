package oracle

import (
	"fmt"
	"math"
	"math/big"
	"slices"
)

// Data is a table by columns. A label is 0 or 1.
type Data struct {
	Score, Uncertainty []float64
	Label              []int
}

// BestThreshold recounts "score ≥ t" for every score t.
func (d Data) BestThreshold(sigma Sigma) (best Outcome) {
	for _, t := range d.Score {
		best = sigma.better(best, d.AtLeast(t))
	}
	return best
}

// AtLeast returns the outcome of "score ≥ t".
func (d Data) AtLeast(t float64) (o Outcome) {
	for i, score := range d.Score {
		if score >= t {
			o.TP, o.Count = o.TP+d.Label[i], o.Count+1
		}
	}
	return o
}

// Cells returns each row's level and score bin under the scheme "unc-score",
// "score-unc" or "equi-span". It computes no edges.
func (d Data) Cells(scheme string, levels, bins int) (level, bin []int) {
	together := make([]int, len(d.Score))
	switch scheme {
	case "unc-score":
		level = byRank(d.Uncertainty, together, levels)
		return level, byRank(d.Score, level, bins)
	case "score-unc":
		bin = byRank(d.Score, together, bins)
		return byRank(d.Uncertainty, bin, levels), bin
	}
	return bySpan(d.Uncertainty, levels), bySpan(d.Score, bins)
}

// byRank puts rank r of the m values of a group in part ⌊r·parts/m⌋. Equal values all take the highest of their ranks.
func byRank(values []float64, group []int, parts int) []int {
	part := make([]int, len(values))
	for i, v := range values {
		rank, size := -1, 0
		for j, other := range values {
			if group[j] == group[i] {
				size++
				if other <= v {
					rank++
				}
			}
		}
		part[i] = rank * parts / size
	}
	return part
}

// bySpan puts v in part ⌊parts (v − lo)/(hi − lo)⌋, in exact arithmetic. The ends
// are decimals, and v is the largest number that would be read as its float.
func bySpan(values []float64, parts int) []int {
	part := make([]int, len(values))
	least := slices.Min(values)
	lo, _ := new(big.Rat).SetString(fmt.Sprint(least))
	span, _ := new(big.Rat).SetString(fmt.Sprint(slices.Max(values)))
	span.Sub(span, lo)
	for i, v := range values {
		if v == least {
			continue
		}
		x := new(big.Rat).SetFloat64(v)
		x.Add(x, new(big.Rat).SetFloat64((math.Nextafter(v, math.MaxFloat64)-v)/2))
		x.Sub(x, lo).Mul(x, big.NewRat(int64(parts), 1)).Quo(x, span)
		part[i] = min(int(new(big.Int).Div(x.Num(), x.Denom()).Int64()), parts-1)
	}
	return part
}

// Problem tallies the rows by [Data.Cells].
func (d Data) Problem(scheme string, levels, bins int, sigma Sigma) Problem {
	p := Problem{Sigma: sigma}
	for range levels {
		p.P, p.N = append(p.P, make([]int, bins)), append(p.N, make([]int, bins))
	}
	level, bin := d.Cells(scheme, levels, bins)
	for row, label := range d.Label {
		p.P[level[row]][bin[row]] += label
		p.N[level[row]][bin[row]]++
	}
	return p
}
