package sim

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/margincheck/margincheck/internal/num/rng"
)

// plainSampler is the sampler of what has no kernel: [Sign] and [Uniform] inputs, and spectra.
type plainSampler struct {
	inputs                   Inputs
	groups                   []group
	source                   *rng.Source
	student, teacher, sample []float64
}

func newPlainSampler(inputs Inputs, groups []group, source *rng.Source, d int) *plainSampler {
	return &plainSampler{inputs, groups, source, make([]float64, d), make([]float64, d), make([]float64, d)}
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
