package kernel

import "gonum.org/v1/gonum/floats"

// SingleFrom is the dimension from which a vector kernel draws coordinates in
// single precision. A learner sees a sample only through sums of that many
// terms, taken in double precision, and such a sum has no grain that a thin
// wedge or a narrow band could resolve. A sum of two or three terms might.
const SingleFrom = 64

// Sampler draws samples x ~ N(0, I), and combines them with a student and a teacher.
type Sampler struct {
	// Student and Teacher have length d. The caller may change their elements.
	Student, Teacher []float64

	stream *Stream

	// In single precision x is padded to whole blocks, and so are the weights, with zeros.
	single []float32

	// In double precision x is cut from a buffer, so that small d wastes little.
	double, buffer, unused []float64
}

// NewSampler returns a sampler in dimension d ≥ 1 that draws from the stream.
// Call [Sampler.Restart] before the first draw.
func NewSampler(stream *Stream, d int) *Sampler {
	s, padded := &Sampler{stream: stream}, d
	if stream.simd != nil && d >= SingleFrom {
		padded = roundUp(d, 16*stream.simd.lanes)
		s.single = make([]float32, padded)
	} else {
		s.buffer = make([]float64, roundUp(max(d, 8*Block), Block))
	}
	s.Student, s.Teacher = make([]float64, d, padded), make([]float64, d, padded)
	return s
}

func roundUp(n, unit int) int { return (n + unit - 1) / unit * unit }

// Restart restarts the stream, and forgets the variates drawn ahead.
func (s *Sampler) Restart() {
	s.stream.Restart()
	s.unused = nil
}

// Draw draws the next x, and returns its dot products with the student and the teacher.
func (s *Sampler) Draw() (student, teacher float64) {
	if n := len(s.single); n > 0 {
		return s.stream.simd.sample(s.stream.state, s.single, s.Student[:n], s.Teacher[:n])
	}
	d := len(s.Student)
	if len(s.unused) < d {
		s.unused = s.buffer[:roundUp(len(s.buffer)/d*d, Block)]
		s.stream.Fill(s.unused)
	}
	s.double, s.unused = s.unused[:d], s.unused[d:]
	return floats.Dot(s.Student, s.double), floats.Dot(s.Teacher, s.double)
}

// Learn adds c·x to the student, where x is the last sample drawn.
func (s *Sampler) Learn(c float64) {
	if n := len(s.single); n > 0 {
		s.stream.simd.addScaled(s.Student[:n], c, s.single)
		clear(s.Student[len(s.Student):n])
		return
	}
	floats.AddScaled(s.Student, c, s.double)
}
