package sim

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim/internal/kernel"
)

// vector is the process to the letter, with a teacher in a random direction.
// It assumes nothing, so it is the referee of the other engines.
type vector struct {
	*learner
	sampler          sampler
	teacher, student []float64
	scratch          [512]float64
	// needsState is false if the policy is known not to read m or q.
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
	v := &vector{learner: l, needsState: readsStudent(l.problem.Policy)}
	if inputs == Sign || inputs == Uniform {
		s := newBoundedSampler(inputs, &l.source, l.d)
		v.sampler, v.student, v.teacher = s, s.student, s.teacher
	} else {
		s := kernel.NewSampler(kernel.NewStream(kernelName, &l.source), l.d)
		v.sampler, v.student, v.teacher = s, s.Student, s.Teacher
	}
	return v
}

func readsStudent(policy model.Policy) bool {
	switch policy.(type) {
	case model.Random, model.KOverT:
		return false
	}
	_, fixed := fixedWindow(policy)
	return !fixed
}

func (v *vector) start() {
	v.sampler.Restart()
	d := float64(v.d)
	v.source.FillNormal(v.teacher)
	floats.Scale(math.Sqrt(d/floats.Dot(v.teacher, v.teacher)), v.teacher)
	v.source.FillNormal(v.student)
	for range 2 { // At small d the draw can lie so near the teacher that one pass leaves rounding errors.
		floats.AddScaled(v.student, -floats.Dot(v.student, v.teacher)/d, v.teacher)
	}
	floats.Scale(v.state.Perp*math.Sqrt(d/floats.Dot(v.student, v.student)), v.student)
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
		if c != 0 {
			v.sampler.Learn(c * root)
			if v.needsState {
				v.measure()
			}
		}
	}
	return nil
}

func (v *vector) measure() {
	d := float64(v.d)
	overlap := floats.Dot(v.student, v.teacher) / d
	// Summing the squares of w − mβ keeps the digits that q − m² would lose.
	var sum float64
	for from := 0; from < v.d; from += len(v.scratch) {
		to := min(from+len(v.scratch), v.d)
		rest := floats.AddScaledTo(v.scratch[:to-from], v.student[from:to], -overlap, v.teacher[from:to])
		sum += floats.Dot(rest, rest)
	}
	perp2 := sum / d
	v.state.Overlap, v.state.Perp, v.state.Norm2 = overlap, math.Sqrt(perp2), overlap*overlap+perp2
}
