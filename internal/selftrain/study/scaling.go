package study

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/margincheck/margincheck/internal/files/dataset"
	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/internal/num/stats"
	"github.com/margincheck/margincheck/internal/selftrain"
)

// safeMoment is a second moment of the points, along any direction, at which
// the source's step of 0.5 is half the largest that must descend: the Hessian
// of the cross-entropy is at most half that moment.
const safeMoment = 4

// stableStep returns the largest step that must descend on these points.
func stableStep(points [][]float64) float64 { return 4 / largestMoment(points) }

// scaling maps feature j to (x − centreⱼ) factorⱼ.
type scaling struct{ centre, factor []float64 }

func identity(features int) scaling {
	return scaling{make([]float64, features), slices.Repeat([]float64{1}, features)}
}

// roundoff is the spread, relative to the mean, below which a feature is a constant with rounding errors.
const roundoff = 1e-13

// strayFactor is how many of the source's standard deviations make a feature of the target suspect.
const strayFactor = 10

// standardise centres each feature on the source's mean, and divides it by its
// root-mean-square distance from there in the two files. The source's spread
// alone would blow up a feature that is nearly constant there. All then shrink
// alike if they are so correlated that the source's step would overshoot.
//
// It counts the features that are constant in the source, which become 0, and
// those that stray far from it in the target.
func standardise(source, target *dataset.Data) (s scaling, constant, stray int) {
	s = identity(source.Features)
	for j := range source.Features {
		values := source.Column(j)
		mean, sd := stat.PopMeanStdDev(values, nil)
		if slices.Min(values) == slices.Max(values) || !(sd > max(roundoff*math.Abs(mean), 1/maxValue)) {
			s.factor[j] = 0
			constant++
			continue
		}
		distance := stats.Of(target.Column(j)).RMS(mean)
		if distance > strayFactor*sd {
			stray++
		}
		s.centre[j], s.factor[j] = mean, math.Sqrt2/math.Hypot(sd, distance)
	}
	floats.Scale(math.Sqrt(min(1, safeMoment/largestMoment(s.sample(source).points))), s.factor)
	return s, constant, stray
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
