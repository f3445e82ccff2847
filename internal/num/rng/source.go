// Package rng provides reproducible random streams and fast exact samplers.
package rng

import (
	"hash/fnv"
	"math"
	"math/bits"
)

// Source is a xoshiro256++ generator (Blackman and Vigna, 2021). It is a
// math/rand/v2 Source, and is not safe for concurrent use.
type Source struct{ A, B, C, D uint64 }

// New returns the stream that a seed and a list of keys name. Streams with
// different names are independent for all practical purposes.
func New(seed uint64, keys ...uint64) *Source {
	s := new(Source)
	s.Reset(seed, keys...)
	return s
}

// Reset makes s the stream that [New] would return.
func (s *Source) Reset(seed uint64, keys ...uint64) {
	// Each word hashes the whole name on its own, so a clash needs 256 bits to agree.
	word := func(i uint64) uint64 {
		h := mix(mix(i) ^ seed)
		for _, key := range keys {
			h = mix(h + mix(key))
		}
		return h
	}
	*s = Source{word(0), word(1), word(2), word(3)}
}

// Key turns a label into a key for [New].
func Key(label string) uint64 {
	h := fnv.New64a()
	h.Write([]byte(label))
	return h.Sum64()
}

// mix is the output function of SplitMix64, a bijection.
func mix(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// Next works on a value so that a loop can keep the state in registers.
func (s Source) Next() (Source, uint64) {
	c, d := s.C^s.A, s.D^s.B
	return Source{s.A ^ d, s.B ^ c, c ^ s.B<<17, bits.RotateLeft64(d, 45)},
		bits.RotateLeft64(s.A+s.D, 23) + s.A
}

// Uint64 returns 64 random bits.
func (s *Source) Uint64() (u uint64) {
	*s, u = s.Next()
	return u
}

// Float64 returns a uniform variate on [0, 1).
func (s *Source) Float64() float64 { return float64(int64(s.Uint64()>>11)) * 0x1p-53 }

// Bernoulli returns 64 independent bits, each of which is 1 with probability p, for 0 ≤ p < 1. It compares
// 64 uniform variates with p, one binary digit at a time, so about eight words settle them all.
func (s *Source) Bernoulli(p float64) (below uint64) {
	for tied := ^uint64(0); tied != 0 && p > 0; {
		digits := s.Uint64()
		p *= 2
		if p >= 1 {
			p, below, tied = p-1, below|tied&^digits, tied&digits
		} else {
			tied &^= digits
		}
	}
	return below
}

// Exponential returns an exponential variate with mean 1.
func (s *Source) Exponential() float64 { return -math.Log(1 - s.Float64()) }
