package network

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distmv"
	"gonum.org/v1/gonum/stat/samplemv"

	"github.com/margincheck/margincheck/internal/num/numeric"
)

// acrossLines adds to the sums the mean, over the K − 1 coordinates across the lines, of the integral along each.
func (a *averager) acrossLines(sums []float64, tolerance float64) {
	switch a.Units() {
	case 1:
		a.addLine(sums, nil, 1)
	case 2:
		edges := [...]float64{-a.cutoff, -3.5, -1.5, 0, 1.5, 3.5, a.cutoff}
		for i, to := range edges[1:] {
			a.refine(sums, a.lobatto(edges[i], to), edges[i], to, tolerance, maxHalvings)
		}
	default:
		count, _ := a.points.Dims()
		for i := range count {
			a.addLine(sums, a.points.RawRowView(i), 1/float64(count))
		}
	}
}

// lobatto is the 7-point Gauss–Lobatto rule on [−1, 1]. The integral along a line has a square-root singularity
// where the line touches a level of f. A rule with nodes at the ends cannot miss one that lies near an end.
var lobatto = [...]struct{ node, weight float64 }{
	{-1, 1.0 / 21}, {-0.830223896278566930, 0.276826047361565948}, {-0.468848793470714214, 0.431745381209862623},
	{0, 256.0 / 525},
	{0.468848793470714214, 0.431745381209862623}, {0.830223896278566930, 0.276826047361565948}, {1, 1.0 / 21},
}

func (a *averager) lobatto(from, to float64) []float64 {
	sums, half := make([]float64, a.layout.size), (to-from)/2
	for _, p := range lobatto {
		z := from + half*(1+p.node)
		a.addLine(sums, []float64{z}, half*p.weight*numeric.NormalPDF(z))
	}
	return sums
}

// refine halves a panel until its halves agree with the whole, and adds them to the sums.
func (a *averager) refine(sums, whole []float64, from, to, tolerance float64, halvings int) {
	middle := (from + to) / 2
	left, right := a.lobatto(from, middle), a.lobatto(middle, to)
	floats.Sub(whole, left)
	floats.Sub(whole, right)
	if halvings > 0 && floats.Norm(whole, math.Inf(1)) > tolerance*max(1, floats.Norm(left, math.Inf(1))) {
		a.refine(sums, left, from, middle, tolerance, halvings-1)
		a.refine(sums, right, middle, to, tolerance, halvings-1)
		return
	}
	floats.Add(sums, left)
	floats.Add(sums, right)
}

// normalPoints returns scrambled Halton points, one in each row, that stand for a standard normal vector.
// They are shifted and sheared to have its mean and covariance exactly, which removes most of their error.
func normalPoints(count, dims int, seed uint64) *mat.Dense {
	points := mat.NewDense(count, dims, nil)
	samplemv.Halton{Kind: samplemv.Owen, Q: distmv.NewUnitUniform(dims, nil), Src: rand.NewPCG(seed, 0)}.Sample(points)
	points.Apply(func(_, _ int, u float64) float64 { return numeric.NormalQuantile(u) }, points)
	for j := range dims {
		column := mat.Col(nil, j, points)
		floats.AddConst(-stat.Mean(column, nil), column)
		for i := range j {
			earlier := mat.Col(nil, i, points)
			floats.AddScaled(column, -floats.Dot(column, earlier)/float64(count), earlier)
		}
		floats.Scale(math.Sqrt(float64(count))/floats.Norm(column, 2), column)
		points.SetCol(j, column)
	}
	return points
}
