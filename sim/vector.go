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
		v.student, v.teacher = make([]float64, l.d), make([]float64, l.d)
		v.sampler = &plainSampler{v, inputs, make([]float64, l.d)}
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
	defer v.measure()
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

// plainSampler is the sampler of what has no kernel: [Sign] and [Uniform] inputs, and spectra.
type plainSampler struct {
	*vector
	inputs Inputs
	sample []float64
}

func (s *plainSampler) Restart() {}

func (s *plainSampler) Draw() (student, teacher float64) {
	switch s.inputs {
	case Sign:
		var bits uint64
		for i := range s.sample {
			if i%64 == 0 {
				bits = s.source.Uint64()
			}
			s.sample[i] = float64(int64(bits&1)*2 - 1)
			bits >>= 1
		}
	case Uniform:
		for i := range s.sample {
			s.sample[i] = (2*s.source.Float64() - 1) * math.Sqrt(3)
		}
	default:
		s.source.FillNormal(s.sample)
	}
	rest := s.sample
	for _, g := range s.groups {
		if g.Variance != 1 {
			floats.Scale(math.Sqrt(g.Variance), rest[:g.size])
		}
		rest = rest[g.size:]
	}
	return floats.Dot(s.student, s.sample), floats.Dot(s.teacher, s.sample)
}

func (s *plainSampler) Learn(c float64) { floats.AddScaled(s.student, c, s.sample) }
