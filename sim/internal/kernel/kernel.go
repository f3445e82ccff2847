// Package kernel draws normal variates, and does the engines'
// arithmetic, with the widest instructions that the CPU has.
//
// The portable kernel is the ziggurat of package rng. The others run one
// xoshiro256++ generator in each 64-bit lane and apply the transform of Box and
// Muller, which has no branch. Each kernel has random streams of its own.
//
// Weights and sums are always in double precision. So is [Stream.Fill], whose
// tails stop at 8.57. Only the coordinates of a [Sampler] of dimension
// [SingleFrom] or more are in single precision, and their tails stop at 6.56.
package kernel

//go:generate go run -C gen . -out ../kernel_amd64.s -stubs ../stubs_amd64.go -pkg kernel

import (
	"slices"

	"github.com/margincheck/margincheck/internal/num/rng"
)

// The names of the kernels.
const (
	Portable = "portable"
	AVX2     = "avx2"
	AVX512   = "avx512"
)

// Names lists every kernel, slowest first, whether or not this CPU can run it.
func Names() []string { return []string{Portable, AVX2, AVX512} }

// Available lists the kernels that this build can run on this CPU, slowest first.
func Available() []string {
	return slices.DeleteFunc(Names(), func(name string) bool { return name != Portable && routinesFor(name) == nil })
}

// laneState holds word k of lane i's generator at index 8k + i.
type laneState = [32]uint64

// routines is the assembly for one instruction set. It checks no bounds.
// Slices must have equal lengths, which are whole blocks and not zero.
type routines struct {
	lanes     int // of 64 bits
	fill      func(state *laneState, dst []float64)
	sample    func(state *laneState, x []float32, a, b []float64) (ax, bx float64)
	addScaled func(w []float64, c float64, x []float32)
	cubes     rng.Cubes
	stepper   *Stepper
}

// Block is the number of variates that the length of a [Stream.Fill] is a multiple of.
const Block = 64

// Stream is a source of standard normal variates. It is not safe for concurrent use.
type Stream struct {
	simd   *routines // nil for the portable kernel
	state  *laneState
	source *rng.Source
}

// NewStream returns a stream of one of the [Available] kernels, and panics for
// any other name. Call [Stream.Restart] before the first draw.
func NewStream(name string, source *rng.Source) *Stream {
	s := &Stream{simd: routinesFor(name), source: source}
	if s.simd != nil {
		s.state = new(laneState)
	} else if name != Portable {
		panic("kernel: " + name + " is not available")
	}
	return s
}

// Restart makes all later variates a function of the present state of the source.
func (s *Stream) Restart() {
	if s.simd == nil {
		return
	}
	for i := range s.state {
		s.state[i] = s.source.Uint64()
	}
}

// Fill fills dst with variates. It panics unless the length is a positive multiple of [Block].
func (s *Stream) Fill(dst []float64) {
	switch {
	case len(dst) == 0 || len(dst)%Block != 0:
		panic("kernel: Fill needs whole blocks")
	case s.simd == nil:
		s.source.FillNormal(dst)
	default:
		s.simd.fill(s.state, dst)
	}
}

// FillChiSquare fills dst with variates of this law.
func (s *Stream) FillChiSquare(dst *[Block]float64, law *rng.ChiSquare, scratch *[Block]float64) {
	cubes := rng.PlainCubes
	if s.simd != nil {
		cubes = s.simd.cubes
	}
	s.Fill(scratch[:])
	law.Transform(dst[:], scratch[:], s.source, cubes)
}
