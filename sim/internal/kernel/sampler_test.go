package kernel

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
)

// lastSample returns the x that the sampler holds.
func lastSample(s *Sampler) []float64 {
	if s.single == nil {
		return slices.Clone(s.double)
	}
	x := make([]float64, len(s.Student))
	for i := range x {
		x[i] = float64(s.single[i])
	}
	return x
}

func TestEveryDimension(t *testing.T) {
	dims := []int{511, 512, 513, 1000, 1023, 1024, 1025}
	for d := 1; d <= 260; d++ {
		dims = append(dims, d)
	}
	for _, name := range Available() {
		for _, d := range dims {
			s := newSampler(name, d, 0)
			s.stream.source.FillNormal(s.Student)
			s.stream.source.FillNormal(s.Teacher)
			student, seen := slices.Clone(s.Student), map[float64]bool{}
			// Enough steps to refill the buffer, and for an update to spoil the padding.
			for step := range 3 + 1100/d {
				onStudent, onTeacher := s.Draw()
				x := lastSample(s)
				tolerance := 1e-14 * float64(d)
				if !(math.Abs(onStudent-floats.Dot(student, x)) < tolerance &&
					math.Abs(onTeacher-floats.Dot(s.Teacher, x)) < tolerance) {
					t.Fatalf("%s, d = %d, step %d: wrong dot products", name, d, step)
				}
				if seen[x[d-1]] {
					t.Fatalf("%s, d = %d, step %d: the last coordinate repeats", name, d, step)
				}
				seen[x[d-1]] = true
				s.Learn(-0.01)
				floats.AddScaled(student, -0.01, x)
				if !floats.EqualApprox(s.Student, student, 1e-14) {
					t.Fatalf("%s, d = %d, step %d: wrong update", name, d, step)
				}
			}
		}
	}
}

// From the state (0, 0, 0, word) xoshiro256++ returns the word rotated by 23 bits,
// so the extremes of the uniform variate can be set by hand.
func TestWhereTheTailsStop(t *testing.T) {
	eachVector(t, func(t *testing.T, name string) {
		for _, c := range []struct {
			word           uint64
			double, single float64 // the radius
		}{
			{0, math.Sqrt(2 * 53 * math.Ln2), math.Sqrt(2 * 31 * math.Ln2)},
			{math.MaxUint64, 0x1p-26, 0},
		} {
			s := newSampler(name, SingleFrom, 0)
			lanes := s.stream.simd.lanes
			*s.stream.state = laneState{24: c.word}
			x := make([]float64, Block)
			s.stream.Fill(x)
			if got := math.Hypot(x[0], x[4*lanes]); !(math.Abs(got-c.double) <= 1e-14*c.double) {
				t.Errorf("bits %#x give the radius %g in double precision, want %g", c.word, got, c.double)
			}
			*s.stream.state = laneState{24: c.word}
			s.Draw()
			got := math.Hypot(float64(s.single[0]), float64(s.single[8*lanes]))
			if !(math.Abs(got-c.single) <= 1e-6*c.single) {
				t.Errorf("bits %#x give the radius %g in single precision, want %g", c.word, got, c.single)
			}
		}
	})
}
