package selftrainstudy

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/margincheck/margincheck/internal/dataset"
	"github.com/margincheck/margincheck/internal/rng"
	"github.com/margincheck/margincheck/internal/selftrain"
)

// safeMoment is a second moment of the points, along any direction, at which
// the source's step of 0.5 is half the largest that must descend: the Hessian
// of the cross-entropy is at most half that moment.
const safeMoment = 4

// scaling maps feature j to (x − centreⱼ) factorⱼ.
type scaling struct{ centre, factor []float64 }

func identity(features int) scaling {
	return scaling{make([]float64, features), slices.Repeat([]float64{1}, features)}
}

// standardise gives the source's features mean 0 and equal variance: 1, or less
// if they are so correlated that the source's step would overshoot. A feature
// that is constant there becomes 0.
func standardise(source *dataset.Data) (s scaling, constant int) {
	s = identity(source.Features)
	for j := range source.Features {
		values := column(source, j)
		mean, sd := stat.PopMeanStdDev(values, nil)
		if s.centre[j], s.factor[j] = mean, 1/sd; slices.Min(values) == slices.Max(values) || !(sd > 1/maxValue) {
			s.factor[j] = 0
			constant++
		}
	}
	floats.Scale(math.Sqrt(min(1, safeMoment/largestMoment(s.sample(source).points))), s.factor)
	return s, constant
}

func (s scaling) sample(d *dataset.Data) sample {
	if d == nil {
		return sample{}
	}
	points := selftrain.Zeros(d.Rows, d.Features+1)
	for i, x := range points {
		floats.SubTo(x[:d.Features], d.Row(i), s.centre)
		floats.Mul(x[:d.Features], s.factor)
		x[d.Features] = 1
	}
	return sample{points, d.Class}
}

// largestMoment estimates the top eigenvalue of the mean of x xᵀ, by power iteration.
func largestMoment(points [][]float64) (moment float64) {
	const iterations = 20
	v, next := make([]float64, len(points[0])), make([]float64, len(points[0]))
	rng.New(0).FillNormal(next)
	moment = floats.Norm(next, 2)
	for range iterations {
		floats.ScaleTo(v, 1/moment, next)
		clear(next)
		for _, x := range points {
			floats.AddScaled(next, floats.Dot(x, v)/float64(len(points)), x)
		}
		moment = floats.Norm(next, 2)
	}
	return moment
}
