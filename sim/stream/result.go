package stream

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/margincheck/margincheck/internal/num/stats"
)

// Result is how one family did on the reported shuffles. Costs and counts are
// per row of data. With one shuffle, the errors and intervals are NaN.
type Result struct {
	Choice

	Cost, Queries, Mistakes Estimate
	// TestError is that of the final weights: on the test rows of a [Split], against
	// the teacher of a [Gaussian], and NaN on a [Data].
	TestError Estimate
	// Rank counts from 0 for the contest's least Cost or, under a budget, its least TestError.
	// Excess is the difference from that, paired shuffle by shuffle.
	Rank   int
	Excess Estimate

	Costs []float64 // for each shuffle
	// Norm2 is the median over the shuffles of the final q, and MaxNorm2 is the largest.
	Norm2, MaxNorm2 float64
	Curve           []Point // the mean path, from t = 0
	CurveSE         []Point // the standard errors of its totals
}

// Estimate is a mean over shuffles, with its standard error and Student's 95% interval.
type Estimate struct{ Mean, SE, Low, High float64 }

func estimate(values []float64) Estimate {
	m := stats.Of(values)
	reach := stats.Critical(0.05, m.N()) * m.SE()
	return Estimate{m.Mean(), m.SE(), m.Mean() - reach, m.Mean() + reach}
}

// Point holds the totals up to a time, each over the number of rows in the whole epoch.
type Point struct{ T, Cost, Queries, Mistakes float64 }

// HalfTime returns when a total of the curve reached half of its last value, or NaN if that is 0.
func (r Result) HalfTime(total func(Point) float64) float64 {
	half := total(r.Curve[len(r.Curve)-1]) / 2
	i := slices.IndexFunc(r.Curve, func(p Point) bool { return total(p) > half })
	if i < 1 {
		return math.NaN()
	}
	before, after := r.Curve[i-1], r.Curve[i]
	return before.T + (after.T-before.T)*(half-total(before))/(total(after)-total(before))
}

// record is what the reported epochs of one method left. It serves every price.
type record struct {
	queries, mistakes, norms, errors []float64 // for each shuffle
	sums                             []sums    // for each mark
}

// sums adds up the queries q and the mistakes m at one mark over the shuffles, with their products.
type sums struct{ q, m, qq, mm, qm float64 }

func (r *record) add(run Run, rows float64) {
	r.queries = append(r.queries, float64(run.Queries)/rows)
	r.mistakes = append(r.mistakes, float64(run.Mistakes)/rows)
	r.norms, r.errors = append(r.norms, run.Norm2), append(r.errors, run.finalError)
	for i, count := range run.history {
		q, m, s := float64(count.queries), float64(count.mistakes), r.sums[i]
		r.sums[i] = sums{s.q + q, s.m + m, s.qq + q*q, s.mm + m*m, s.qm + q*m}
	}
}

// se returns the standard error of the mean of a·q + b·m over n shuffles.
func (s sums) se(a, b, n float64) float64 {
	sum, squares := a*s.q+b*s.m, a*a*s.qq+2*a*b*s.qm+b*b*s.mm
	return math.Sqrt(max(squares-sum*sum/n, 0) / (n * (n - 1)))
}

func (e epochs) summarise(choice Choice, rec record, delta float64) Result {
	n := len(rec.norms)
	norms, costs := slices.Sorted(slices.Values(rec.norms)), make([]float64, n)
	floats.AddScaledTo(costs, rec.mistakes, delta, rec.queries)
	r := Result{
		Choice: choice, Costs: costs, Cost: estimate(costs),
		Queries: estimate(rec.queries), Mistakes: estimate(rec.mistakes), TestError: estimate(rec.errors),
		Norm2: norms[(n-1)/2]/2 + norms[n/2]/2, MaxNorm2: norms[n-1],
		Curve: []Point{{}}, CurveSE: []Point{{}},
	}
	rows, shuffles := float64(e.rows), float64(n)
	for i, s := range rec.sums {
		t, all := float64(e.marks[i])/float64(e.d), rows*shuffles
		se := func(a, b float64) float64 { return s.se(a, b, shuffles) / rows }
		r.Curve = append(r.Curve, Point{t, (s.m + delta*s.q) / all, s.q / all, s.m / all})
		r.CurveSE = append(r.CurveSE, Point{t, se(delta, 1), se(1, 0), se(0, 1)})
	}
	return r
}

// rank sets the Rank and the Excess of each result of one contest, given its objective on each shuffle.
func rank(results []Result, objectives [][]float64) {
	means, order := make([]float64, len(results)), make([]int, len(results))
	for k, values := range objectives {
		means[k] = stats.Of(values).Mean()
	}
	floats.ArgsortStable(means, order)
	for place, k := range order {
		excess := floats.SubTo(make([]float64, len(objectives[k])), objectives[k], objectives[order[0]])
		results[k].Rank, results[k].Excess = place, estimate(excess)
	}
}
