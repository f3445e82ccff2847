package hjb

import (
	"context"
	"math"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/theory/internal/margin"
)

// The sides of a box, of which the last cuts off a corner.
const (
	left = iota
	bottom
	right
	top
	diagonal
	sides
)

// outward holds the normal of each side.
var outward = [sides]pair{left: {-1, 0}, bottom: {0, -1}, right: {1, 0}, top: {0, 1}, diagonal: {-1, -1}}

// box is the set of states p with outward[i]·p ≤ box[i], or the speed at which those limits grow.
type box [sides]float64

func (b box) width() pair { return pair{b[left] + b[right], b[bottom] + b[top]} }

// point returns the state, or its velocity, at these shares of the width.
func (b box) point(share pair) pair {
	w := b.width()
	return pair{share[0]*w[0] - b[left], share[1]*w[1] - b[bottom]}
}

// along returns the state at this share of the length of a side.
func (b box) along(side int, share float64) pair {
	if side != diagonal {
		shares := pair{share, share}
		shares[side%2] = float64(side / 2)
		return b.point(shares)
	}
	first, last := max(-b[left], -b[diagonal]-b[top]), min(b[right], b[bottom]-b[diagonal])
	x := first + share*max(last-first, 0)
	return pair{x, -b[diagonal] - x}
}

// slab is a stretch of time in which the box grows at a constant speed, and nothing jumps.
type slab struct {
	from, to     float64
	first, speed box
}

func (s *slab) at(t float64) box {
	b := s.first
	for i := range b {
		b[i] += (t - s.from) * s.speed[i]
	}
	return b
}

// inside keeps a time off the ends, where the rate or the rule may jump.
func (s *slab) inside(t float64) float64 {
	return min(max(t, math.Nextafter(s.from, s.to)), math.Nextafter(s.to, s.from))
}

// enclose returns a growing box that no policy leaves. Each side moves at the fastest
// outward drift along it, at the start of a slab or at its predicted end.
func (e *equation) enclose(ctx context.Context, horizon float64) (slabs []slab, _ error) {
	const growth, fewest, most = 0.1, 64, 1000
	var b box
	for i, normal := range outward {
		if !e.flat || normal[1] == 0 {
			b[i] = normal.dot(e.start()) + e.clearance*normal.dot(normal)
		}
	}
	for t := 0.0; t < horizon; {
		s := slab{from: t, to: min(t+horizon/fewest, margin.NextJump(e.Problem, t)), first: b}
		if s.to > horizon*(1-1e-9) {
			s.to = horizon
		}
		if err := e.raiseSpeeds(&s, s.from); err != nil {
			return nil, err
		}
		for axis, speed := range s.speed.width() {
			if room := growth * b.width()[axis]; speed*(s.to-t) > room {
				s.to = t + room/speed
			}
		}
		if len(slabs) == most || !(s.to > t) {
			return nil, errWorkLimit
		}
		if err := e.raiseSpeeds(&s, s.to); err != nil {
			return nil, err
		}
		if e.stateful && e.readsQueries(&s) {
			return nil, fail.NoAnswer("the rule reads the queries, which the grid does not hold")
		}
		slabs = append(slabs, s)
		t, b = s.to, s.at(s.to)
	}
	return slabs, ctx.Err()
}

// raiseSpeeds raises the speed of each side to the fastest outward drift at time t.
func (e *equation) raiseSpeeds(s *slab, t float64) error {
	const gaps = 16
	b := s.at(t)
	for side, normal := range outward {
		for i := range gaps + 1 {
			if e.flat && (normal[1] != 0 || i > 0) {
				break
			}
			inward, _, err := e.least(s.inside(t), b.along(side, float64(i)/gaps), 0, pair{-normal[0], -normal[1]})
			if err != nil {
				return err
			}
			s.speed[side] = max(s.speed[side], -inward)
		}
	}
	return nil
}

var probeRule = numeric.Gauss(3)

// readsQueries tries numbers of queries up to the most that there can be, on a few states of the slab.
func (e *equation) readsQueries(s *slab) bool {
	const counts = 4
	drift := func(at pair, queries float64) margin.Vector {
		var r margin.Rates
		state := e.state(s.inside(s.to), at)
		state.Queries = queries
		student := e.At(state)
		student.AddBand(&r, 0, math.Inf(1), &probeRule)
		return r.Value
	}
	probes := mesh{2, 2}
	for k := range probes.nodes() {
		at := s.at(s.to).point(probes.share(k))
		without := drift(at, 0)
		for i := range counts {
			if drift(at, s.to*float64(i+1)/counts) != without {
				return true
			}
		}
	}
	return false
}
