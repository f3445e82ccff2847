package sim

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// vector is the process to the letter, with a teacher in a random direction.
// It assumes nothing, so it is the referee of the other engines.
type vector struct {
	*learner
	inputs                   Inputs
	teacher, student, sample []float64
	// needsState is false if the policy is known not to read m or q.
	needsState bool
}

func newVector(l *learner, inputs Inputs, _ string) *vector {
	_, fixed := fixedWindow(l.problem.Policy)
	return &vector{
		learner: l, inputs: inputs, needsState: !fixed,
		teacher: make([]float64, l.d), student: make([]float64, l.d), sample: make([]float64, l.d),
	}
}

func (v *vector) start() {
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
		v.draw()
		c, err := v.decide(floats.Dot(v.student, v.sample)/root, floats.Dot(v.teacher, v.sample)/root)
		if err != nil {
			return err
		}
		if c != 0 {
			floats.AddScaled(v.student, c*root, v.sample)
			if v.needsState {
				v.measure()
			}
		}
	}
	return nil
}

func (v *vector) draw() {
	switch v.inputs {
	case Sign:
		var bits uint64
		for i := range v.sample {
			if i%64 == 0 {
				bits = v.source.Uint64()
			}
			v.sample[i] = float64(int64(bits&1)*2 - 1)
			bits >>= 1
		}
	case Uniform:
		for i := range v.sample {
			v.sample[i] = (2*v.source.Float64() - 1) * math.Sqrt(3)
		}
	default:
		v.source.FillNormal(v.sample)
	}
}

func (v *vector) measure() {
	d := float64(v.d)
	overlap := floats.Dot(v.student, v.teacher) / d
	floats.AddScaledTo(v.sample, v.student, -overlap, v.teacher)
	perp2 := floats.Dot(v.sample, v.sample) / d
	v.state.Overlap, v.state.Perp, v.state.Norm2 = overlap, math.Sqrt(perp2), overlap*overlap+perp2
}
