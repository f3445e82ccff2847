package kernel

import (
	"errors"
	"math"
	"math/bits"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/margincheck/margincheck/internal/num/array"
	"github.com/margincheck/margincheck/internal/num/rng"
)

// Check compares each routine of one of the [Available] kernels with plain Go, on
// the same random bits. It does so once, since no one CPU can test every kernel.
func Check(name string) error { return checks[name]() }

var checks = map[string]func() error{
	Portable: func() error { return nil },
	AVX2:     sync.OnceValue(func() error { return routinesFor(AVX2).check() }),
	AVX512:   sync.OnceValue(func() error { return routinesFor(AVX512).check() }),
}

var expAgrees = sync.OnceValue(func() bool { return routinesFor(AVX2).stepper.agreesOn(array.Exp, rng.New(0)) })

func (r *routines) check() error {
	source := rng.New(0)
	stream := &Stream{simd: r, state: new(laneState), source: source}
	stream.Restart()
	ok := stream.fillAgrees() && stream.samplerAgrees() && r.stepper.stepAgrees(source, array.Width-3)
	for op := range r.stepper.Array {
		ok = ok && (array.Op(op) == array.Exp || r.stepper.agreesOn(array.Op(op), source))
	}
	if !ok {
		return errors.New("on this CPU it disagrees with the portable code")
	}
	return nil
}

func (s *Stream) fillAgrees() bool {
	var normals, got, want [2 * Block]float64
	reference := referenceFor(s).double(len(normals))
	s.Fill(normals[:])
	sums := s.simd.cubes(got[:], normals[:], 3, 0.1) / rng.PlainCubes(want[:], normals[:], 3, 0.1)
	return floats.EqualApprox(normals[:], reference, 1e-13) &&
		floats.EqualApprox(got[:], want[:], 1e-13) && math.Abs(sums-1) < 1e-13
}

func (s *Stream) samplerAgrees() bool {
	const d = 4*SingleFrom + 3
	sampler := NewSampler(s, d)
	s.source.FillNormal(sampler.Student)
	s.source.FillNormal(sampler.Teacher)
	x, before := referenceFor(s).single(d), slices.Clone(sampler.Student)
	student, teacher := sampler.Draw()
	sampler.Learn(0.5)
	got := append([]float64{student, teacher}, sampler.Student...)
	want := []float64{floats.Dot(before, x), floats.Dot(sampler.Teacher, x)}
	want = append(want, floats.AddScaledTo(before, before, 0.5, x)...)
	return floats.EqualApprox(got, want, 1e-4) // Single precision, summed.
}

// agreesOn tries an operation on numbers of many sizes, and on all pairs of awkward ones.
func (s *Stepper) agreesOn(op array.Op, source *rng.Source) bool {
	awkward := [8]float64{0, math.Copysign(0, -1), 1, math.Inf(1), math.Inf(-1), math.NaN(), -740, 709.6}
	var a, b, c, got, want array.Vector
	for round := range 8 {
		for i := range a {
			a[i], b[i], c[i] = math.Ldexp(source.Normal(), round), source.Normal(), source.Normal()
			if round == 0 {
				a[i], b[i] = awkward[i%8], awkward[i/8]
			}
		}
		second := &b
		if op == array.Exp {
			second = nil
		}
		s.Array[op](&got, &a, second, &c, array.Width)
		array.Portable[op](&want, &a, second, &c, array.Width)
		if !slices.EqualFunc(got[:], want[:], sameBits) {
			return false
		}
	}
	return true
}

func sameBits(x, y float64) bool {
	return math.Float64bits(x) == math.Float64bits(y) || math.IsNaN(x) && math.IsNaN(y)
}

// stepAgrees takes a step in n lanes.
func (s *Stepper) stepAgrees(source *rng.Source, n int) bool {
	const sample = 5
	var prob, gain array.Vector
	start := new(Lanes)
	for k := range n {
		source.FillNormal(start.Samples[k][2*sample:][:2])
		start.Overlap[k], start.Perp[k], start.Square[k] = source.Normal(), source.Float64(), source.Float64()
		prob[k], gain[k] = min(max(0.5+source.Normal(), 0), 1), max(source.Normal(), 0)
		start.Flipped[k] = source.Uint64()
		for word := range start.Coins {
			start.Coins[word][k] = source.Uint64()
		}
	}
	step := func(s *Stepper) (results []uint64) {
		l, asked := *start, new(array.Vector)
		s.Present(&l, sample, n)
		s.Toss(&l, asked, &prob, n)
		used, ok := s.Learn(&l, asked, &gain, 0.3, 0.9, n)
		counted, alsoOK := s.Count(&l, asked, &gain, 0.7, n)
		for k := range n {
			step := l.Step[k] * float64(counted>>k&1)
			for _, x := range []float64{l.Overlap[k], l.Perp[k], l.Norm2[k], l.Signed[k], l.Queries[k], step + 0} {
				results = append(results, math.Float64bits(x))
			}
			results = append(results, uint64(l.Mistakes[k]), l.Coins[0][k]+l.Coins[1][k]+l.Coins[2][k]+l.Coins[3][k])
		}
		return append(results, used, counted, array.Bit(ok && alsoOK))
	}
	return slices.Equal(step(s), step(&portableStepper))
}

// reference is what the assembly computes, in plain Go with package math.
type reference struct {
	state laneState
	lanes int
}

func referenceFor(s *Stream) *reference { return &reference{*s.state, s.simd.lanes} }

// words returns four outputs of each lane, as xoshiro256++ was published.
func (r *reference) words() (out []uint64) {
	for range 4 {
		for i := range r.lanes {
			s := r.state[i:]
			out = append(out, bits.RotateLeft64(s[0]+s[24], 23)+s[0])
			t := s[8] << 17
			s[16] ^= s[0]
			s[24] ^= s[8]
			s[8] ^= s[16]
			s[0] ^= s[24]
			s[16] ^= t
			s[24] = bits.RotateLeft64(s[24], 45)
		}
	}
	return out
}

func boxMuller(v, t float64, sign uint64) (float64, float64) {
	radius := math.Sqrt(-2 * math.Log(v))
	sin, cos := math.Sincos(math.Pi * t)
	return radius * sin, radius * cos * (1 - 2*float64(sign&1))
}

// double returns the next n variates of Fill, rounded up to whole blocks.
func (r *reference) double(n int) (out []float64) {
	for len(out) < n {
		radii, angles := r.words(), r.words()
		block := make([]float64, 2*len(radii))
		for i := range radii {
			v, t := float64(radii[i]>>11|1)*0x1p-53, float64(angles[i]>>12|1)*0x1p-52-0.5
			block[i], block[len(radii)+i] = boxMuller(v, t, angles[i])
		}
		out = append(out, block...)
	}
	return out
}

// single returns the next single-precision sample, free of rounding to float32.
func (r *reference) single(d int) (out []float64) {
	for len(out) < d {
		radii, angles := r.words(), r.words()
		block := make([]float64, 4*len(radii))
		for i := range 2 * len(radii) {
			radius, angle := uint32(radii[i/2]>>(i%2*32)), uint32(angles[i/2]>>(i%2*32))
			v, t := float64(radius>>1|1)*0x1p-31, float64(int32(angle|1))*0x1p-32
			block[i], block[2*len(radii)+i] = boxMuller(v, t, uint64(angle))
		}
		out = append(out, block...)
	}
	return out[:d]
}
