package stream

import (
	"cmp"
	"slices"

	"github.com/margincheck/margincheck/internal/num/stats"
)

// Result is how one family did on the reported shuffles. Costs and counts are
// per row of data. With one shuffle, the errors and intervals are NaN.
type Result struct {
	Method Method // the one that tuning chose
	Tuned  bool
	AtEdge bool // the choice is at the edge of its grid, so a better one may lie outside

	Cost, Queries, Mistakes Estimate
	// Excess is the cost over that of the contest's cheapest result, paired shuffle by shuffle.
	Excess Estimate

	Costs []float64 // for each shuffle
	// Norm2 is the median over the shuffles of the final q, and MaxNorm2 is the largest.
	Norm2, MaxNorm2 float64
	Curve           []Point // the mean path, from t = 0
}

// Estimate is a mean over shuffles, with its standard error and Student's 95% interval.
type Estimate struct{ Mean, SE, Low, High float64 }

// Point holds the totals up to a time, each over the number of rows in the whole pass.
type Point struct{ T, Cost, Queries, Mistakes float64 }

func estimate(n int, value func(shuffle int) float64) Estimate {
	var m stats.Moments
	for i := range n {
		m.Add(value(i))
	}
	reach := stats.Critical(0.05, n) * m.SE()
	return Estimate{m.Mean(), m.SE(), m.Mean() - reach, m.Mean() + reach}
}

func (r *Result) summarise(rec record, delta float64, p passes) {
	n, d := p.source.Shape()
	rows, shuffles := float64(n), len(rec.finals)
	for _, final := range rec.finals {
		r.Costs = append(r.Costs, float64(final.mistakes)/rows+delta*(float64(final.queries)/rows))
	}
	r.Cost = estimate(shuffles, func(i int) float64 { return r.Costs[i] })
	r.Queries = estimate(shuffles, func(i int) float64 { return float64(rec.finals[i].queries) / rows })
	r.Mistakes = estimate(shuffles, func(i int) float64 { return float64(rec.finals[i].mistakes) / rows })

	norms := slices.Sorted(slices.Values(rec.norms))
	r.Norm2, r.MaxNorm2 = norms[(shuffles-1)/2]/2+norms[shuffles/2]/2, norms[shuffles-1]

	r.Curve = []Point{{}}
	all := rows * float64(shuffles)
	for i, sum := range rec.sums {
		r.Curve = append(r.Curve, Point{
			T: float64(p.marks[i]) / float64(d), Cost: sum.cost(delta) / all,
			Queries: float64(sum.queries) / all, Mistakes: float64(sum.mistakes) / all,
		})
	}
}

// pair sets the Excess of each result of one contest.
func pair(results []Result) {
	if len(results) == 0 {
		return
	}
	cheapest := slices.MinFunc(results, func(a, b Result) int { return cmp.Compare(a.Cost.Mean, b.Cost.Mean) })
	for k := range results {
		r := &results[k]
		r.Excess = estimate(len(r.Costs), func(i int) float64 { return r.Costs[i] - cheapest.Costs[i] })
	}
}
