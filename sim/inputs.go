package sim

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/margincheck/margincheck/internal/num/rng"
)

// boundedSampler is the sampler of [Sign] and [Uniform] inputs.
type boundedSampler struct {
	inputs                   Inputs
	source                   *rng.Source
	student, teacher, sample []float64
}

func newBoundedSampler(inputs Inputs, source *rng.Source, d int) *boundedSampler {
	return &boundedSampler{inputs, source, make([]float64, d), make([]float64, d), make([]float64, d)}
}

func (s *boundedSampler) Restart() {}

func (s *boundedSampler) Draw() (student, teacher float64) {
	if s.inputs == Sign {
		var bits uint64
		for i := range s.sample {
			if i%64 == 0 {
				bits = s.source.Uint64()
			}
			s.sample[i] = float64(int64(bits&1)*2 - 1)
			bits >>= 1
		}
	} else {
		for i := range s.sample {
			s.sample[i] = (2*s.source.Float64() - 1) * math.Sqrt(3)
		}
	}
	return floats.Dot(s.student, s.sample), floats.Dot(s.teacher, s.sample)
}

func (s *boundedSampler) Learn(c float64) { floats.AddScaled(s.student, c, s.sample) }
