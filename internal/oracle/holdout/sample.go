package holdout

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/model"
)

// label is the sign of the teacher's field, flipped with this probability.
func label(field, flip float64, source *rng.Source) bool {
	return (field > 0) != (flip > 0 && source.Float64() < flip)
}

// StudentMistakes tests a student of SGD on n fresh Gaussian inputs. Only the two
// coordinates in the plane of the student and the teacher matter, so it draws those.
func StudentMistakes(student model.Point, n int, flip float64, source *rng.Source) (mistakes int) {
	perp := math.Sqrt(max(student.Norm2-student.Overlap*student.Overlap, 0))
	for range n {
		field := source.Normal()
		if margin := student.Overlap*field + perp*source.Normal(); (margin > 0) != label(field, flip, source) {
			mistakes++
		}
	}
	return mistakes
}

// HalfSpaces is a class of linear classifiers. The teacher is the first axis.
type HalfSpaces [][]float64

// RandomHalfSpaces draws classifiers in uniform directions.
func RandomHalfSpaces(size, d int, source *rng.Source) HalfSpaces {
	class := make(HalfSpaces, size)
	for i := range class {
		class[i] = make([]float64, d)
		source.FillNormal(class[i])
	}
	return class
}

// Teacher returns the teacher's own weights.
func Teacher(d int) []float64 { return append([]float64{1}, make([]float64, d-1)...) }

// Angle returns the angle between a classifier and the teacher.
func Angle(w []float64) float64 { return math.Atan2(floats.Norm(w[1:], 2), w[0]) }

// Observe returns each classifier's risk on one sample of n Gaussian inputs.
func (c HalfSpaces) Observe(n int, flip float64, source *rng.Source) []float64 {
	risks, x := make([]float64, len(c)), make([]float64, len(c[0]))
	for range n {
		source.FillNormal(x)
		y := label(x[0], flip, source)
		for i, w := range c {
			if (floats.Dot(w, x) > 0) != y {
				risks[i]++
			}
		}
	}
	for i := range risks {
		risks[i] /= float64(n)
	}
	return risks
}
