package sim

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/margincheck/margincheck/sim/internal/kernel"
)

// vector is the process to the letter, with a teacher in a random direction.
// It assumes nothing, so it is the referee of the other engines.
type vector struct {
	*learner
	sampler          sampler
	teacher, student []float64
	scratch          [512]float64
	// needsState is false if the policy and the rule are known not to read m or q.
	needsState bool
}

// sampler draws the samples x, and shares the student and the teacher with its owner.
type sampler interface {
	Restart()
	// Draw draws the next x, and returns its dot products with the two vectors.
	Draw() (student, teacher float64)
	// Learn adds c·x to the student.
	Learn(c float64)
}

func newVector(l *learner, inputs Inputs, kernelName string) *vector {
	policy := formulaOf(l.problem.Policy)
	v := &vector{learner: l, needsState: l.stateful != nil || policy == nil || policy.ReadsStudent()}
	if inputs == Sign || inputs == Uniform || l.problem.Spectrum != nil {
		s := newPlainSampler(inputs, l.groups, &l.source, l.d)
		v.sampler, v.student, v.teacher = s, s.student, s.teacher
	} else {
		s := kernel.NewSampler(kernel.NewStream(kernelName, &l.source), l.d)
		v.sampler, v.student, v.teacher = s, s.Student, s.Teacher
	}
	return v
}

func (v *vector) start() {
	v.sampler.Restart()
	perp, from := v.state.Perp/math.Sqrt(meanVariance(v.groups)), 0
	for _, g := range v.groups {
		teacher, student, size := v.teacher[from:from+g.size], v.student[from:from+g.size], float64(g.size)
		v.source.FillNormal(teacher)
		floats.Scale(math.Sqrt(size/floats.Dot(teacher, teacher)), teacher)
		v.source.FillNormal(student)
		for range 2 { // At small d the draw can lie so near the teacher that one pass leaves rounding errors.
			floats.AddScaled(student, -floats.Dot(student, teacher)/size, teacher)
		}
		floats.Scale(perp*math.Sqrt(size/floats.Dot(student, student)), student)
		floats.Scale(math.Sqrt(g.Teacher), teacher)
		from += g.size
	}
	floats.AddScaled(v.student, v.state.Overlap, v.teacher)
}

func (v *vector) advance(to int64) error {
	const coordinatesPerStride = 1 << 20
	root := math.Sqrt(float64(v.d))
	for to = min(to, v.step+1+coordinatesPerStride/int64(v.d)); v.step < to; {
		student, teacher := v.sampler.Draw()
		c, err := v.decide(student/root, teacher/root)
		if err != nil {
			return err
		}
		if v.keep != 1 {
			floats.Scale(v.keep, v.student)
		}
		if c != 0 {
			v.sampler.Learn(c * root)
		}
		if v.needsState && (c != 0 || v.keep != 1) {
			v.measure()
		}
	}
	return nil
}

func (v *vector) measure() {
	d := float64(v.d)
	overlap := v.weighted(floats.Dot) / d
	// Summing the squares of w − mβ keeps the digits that q − m² would lose.
	sum := v.weighted(func(student, teacher []float64) float64 {
		rest := floats.AddScaledTo(v.scratch[:len(student)], student, -overlap, teacher)
		return floats.Dot(rest, rest)
	})
	perp2 := sum / d
	v.state.Overlap, v.state.Perp, v.state.Norm2 = overlap, math.Sqrt(perp2), overlap*overlap+perp2
}

// weighted sums f, times the variance of the inputs there, over pieces of the vectors that fit the scratch.
func (v *vector) weighted(f func(student, teacher []float64) float64) (sum float64) {
	from := 0
	for _, g := range v.groups {
		for end := from + g.size; from < end; {
			to := min(from+len(v.scratch), end)
			sum += g.Variance * f(v.student[from:to], v.teacher[from:to])
			from = to
		}
	}
	return sum
}
