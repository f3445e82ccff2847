package kernel

import (
	"math"
	"math/bits"
)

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
