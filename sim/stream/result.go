package stream

import (
	"math"
	"slices"

	"github.com/margincheck/margincheck/internal/num/stats"
)

// Result is how one family did on the reported shuffles. Costs and counts are
// per row of data. With one shuffle, the errors and intervals are NaN.
type Result struct {
	Choice

	Cost, Queries, Mistakes Estimate
	// TestError is that of the final weights: on the test rows of a [Split], against
	// the teacher of a [Gaussian], and nil on a [Data].
	TestError *Estimate
	// Excess is the cost over that of the contest's cheapest result, paired shuffle by
	// shuffle. Under a budget it is the TestError over the least.
	Excess Estimate

	Costs []float64 // for each shuffle
	// Norm2 is the median over the shuffles of the final q, and MaxNorm2 is the largest.
	Norm2, MaxNorm2 float64
	Curve           []Point // the mean path, from t = 0
	CurveSE         []Point // the standard errors of its totals
}

// Estimate is a mean over shuffles, with its standard error and Student's 95% interval.
type Estimate struct{ Mean, SE, Low, High float64 }

// Point holds the totals up to a time, each over the number of rows in the whole pass.
type Point struct{ T, Cost, Queries, Mistakes float64 }

// spread sums the counts at one mark, with their products.
type spread struct {
	tally
	queries2, mistakes2, both float64
}

func (s *spread) include(t tally) {
	s.add(t)
	q, m := float64(t.queries), float64(t.mistakes)
	s.queries2, s.mistakes2, s.both = s.queries2+q*q, s.mistakes2+m*m, s.both+q*m
}

// se returns the standard error of the mean of a·queries + b·mistakes over n shuffles.
func (s spread) se(a, b, n float64) float64 {
	sum := a*float64(s.queries) + b*float64(s.mistakes)
	squares := a*a*s.queries2 + 2*a*b*s.both + b*b*s.mistakes2
	return math.Sqrt(max(squares-sum*sum/n, 0) / (n * (n - 1)))
}

func estimate(n int, value func(shuffle int) float64) Estimate {
	var m stats.Moments
	for i := range n {
		m.Add(value(i))
	}
	reach := stats.Critical(0.05, n) * m.SE()
	return Estimate{m.Mean(), m.SE(), m.Mean() - reach, m.Mean() + reach}
}

func (p passes) summarise(choice Choice, rec record, delta float64) Result {
	r := Result{Choice: choice}
	n, d := p.source.Shape()
	rows, shuffles := float64(n), len(rec.finals)
	for _, final := range rec.finals {
		r.Costs = append(r.Costs, float64(final.mistakes)/rows+delta*(float64(final.queries)/rows))
	}
	r.Cost = estimate(shuffles, func(i int) float64 { return r.Costs[i] })
	r.Queries = estimate(shuffles, func(i int) float64 { return float64(rec.finals[i].queries) / rows })
	r.Mistakes = estimate(shuffles, func(i int) float64 { return float64(rec.finals[i].mistakes) / rows })

	if !math.IsNaN(rec.errors[0]) {
		r.TestError = new(estimate(shuffles, func(i int) float64 { return rec.errors[i] }))
	}

	norms := slices.Sorted(slices.Values(rec.norms))
	r.Norm2, r.MaxNorm2 = norms[(shuffles-1)/2]/2+norms[shuffles/2]/2, norms[shuffles-1]

	r.Curve, r.CurveSE = []Point{{}}, []Point{{}}
	all := rows * float64(shuffles)
	for i, sum := range rec.sums {
		r.Curve = append(r.Curve, Point{
			T: float64(p.marks[i]) / float64(d), Cost: sum.cost(delta) / all,
			Queries: float64(sum.queries) / all, Mistakes: float64(sum.mistakes) / all,
		})
		se := func(a, b float64) float64 { return sum.se(a, b, float64(shuffles)) / rows }
		r.CurveSE = append(r.CurveSE, Point{T: r.Curve[i+1].T, Cost: se(delta, 1), Queries: se(1, 0), Mistakes: se(0, 1)})
	}
	return r
}

// pair sets the Excess of each result of one contest.
func pair(results []Result, records []record, byError bool) {
	if len(results) == 0 {
		return
	}
	objective := func(k int) (mean float64, each []float64) {
		if byError {
			return results[k].TestError.Mean, records[k].errors
		}
		return results[k].Cost.Mean, results[k].Costs
	}
	least, best := objective(0)
	for k := range results {
		if mean, each := objective(k); mean < least {
			least, best = mean, each
		}
	}
	for k := range results {
		_, each := objective(k)
		results[k].Excess = estimate(len(each), func(i int) float64 { return each[i] - best[i] })
	}
}
