package ode

import (
	"math"
	"slices"
)

// Crossing is one passage of the solution through a jump of F.
type Crossing struct {
	T             float64
	Y             []float64 // the solution just past the jump, which may be changed
	Before, After []float64 // F on the two sides
	Switch        int       // the index of the switch whose sign changed
}

const (
	// A step towards a switch covers this share of the predicted distance.
	approachShare = 0.95
	// The last stretch to a switch is one Euler step, of at most this share of t.
	longestHop = 1e-4
	// This many crossings with no step between them mean that the solution slides.
	slidingHops = 200
	maxHops     = 5000
)

// probes are the fractions of a segment at which the switches are sampled. The
// two next to the ends show which way each switch is heading there.
var probes = [...]float64{0, 1e-6, 1. / 8, 2. / 8, 3. / 8, 4. / 8, 5. / 8, 6. / 8, 7. / 8, 1 - 1e-6, 1}

// switching finds where a straight segment from the current point meets a switch.
type switching struct {
	length  float64   // in time
	slope   []float64 // of the segment
	point   []float64
	samples [len(probes)][]float64
	values  []float64

	hops, streak int     // crossings in this Advance, and since the last step
	streakStart  float64 // when the first of those came
}

// along moves switching.point to a fraction of the segment, and returns its time.
func (s *Solver) along(fraction float64) float64 {
	w := &s.switching
	for i, y := range s.Y {
		w.point[i] = y + fraction*w.length*w.slope[i]
	}
	return s.T + fraction*w.length
}

func (s *Solver) switchesAt(fraction float64, dst []float64) []float64 {
	t := s.along(fraction)
	return s.system.Switches(dst[:0], s.inside(t), s.switching.point)
}

// SameSide reports whether two points, given by their switches, are on the same side of each.
func SameSide(a, b []float64) bool {
	return slices.EqualFunc(a, b, func(x, y float64) bool { return (x < 0) == (y < 0) })
}

// firstCrossing brackets the first change of side on the segment, as fractions of it.
func (s *Solver) firstCrossing() (before, after float64, found bool) {
	w := &s.switching
	start := s.switchesAt(0, w.samples[0])
	w.samples[0], after = start, math.Inf(1)
	for k := 1; k < len(probes) && probes[k-1] < after; k++ {
		w.samples[k] = s.switchesAt(probes[k], w.samples[k])
		if !SameSide(start, w.samples[k]) {
			after = min(after, probes[k])
		}
		if k >= 2 {
			after = min(after, s.dip(k))
		}
	}
	if after > 1 {
		return 0, 0, false
	}
	for range 64 {
		middle := (before + after) / 2
		w.values = s.switchesAt(middle, w.values)
		if SameSide(start, w.values) {
			before = middle
		} else {
			after = middle
		}
	}
	return before, after, true
}

// dip looks for a switch that crosses zero and returns between probes k − 2 and
// k, by a ternary search for its least size. It returns a fraction on the far side, or +Inf.
func (s *Solver) dip(k int) float64 {
	w := &s.switching
	first := math.Inf(1)
	left, middle, right := w.samples[k-2], w.samples[k-1], w.samples[k]
	for i := range min(len(left), len(middle), len(right)) {
		sign := 1.0
		if left[i] < 0 {
			sign = -1
		}
		if !(sign*middle[i] < sign*left[i] && sign*middle[i] <= sign*right[i]) {
			continue
		}
		size := func(fraction float64) float64 {
			w.values = s.switchesAt(fraction, w.values)
			if !SameSide(w.samples[0], w.values) {
				first = min(first, fraction)
				return 0
			}
			return math.Abs(w.values[i])
		}
		for lo, hi := probes[k-2], probes[k]; hi-lo > 1e-12 && first > hi; {
			if a, b := lo+0.45*(hi-lo), lo+0.55*(hi-lo); size(a) < size(b) {
				hi = b
			} else {
				lo = a
			}
		}
	}
	return first
}

// approach looks along the tangent for a switch within a step of size h. It
// returns a step that stops short of it, or 0 if it was near enough to cross.
func (s *Solver) approach(h, shortest float64) (float64, error) {
	w := &s.switching
	if err := s.f(s.T, s.Y, w.slope); err != nil {
		return 0, err
	}
	w.length = h
	before, after, found := s.firstCrossing()
	if !found {
		return h, nil
	}
	short := approachShare * before * h
	if short <= shortest || before*h <= longestHop*(s.T+h) && s.straight(before) {
		return 0, s.hop(before, after)
	}
	return short, nil
}

// straight reports whether the solution follows the segment this far, within the tolerance.
func (s *Solver) straight(fraction float64) bool {
	w := &s.switching
	if s.f(s.along(fraction), w.point, s.errors) != nil {
		return false
	}
	for i, slope := range w.slope {
		s.errors[i] = (s.errors[i] - slope) * fraction * w.length
	}
	s.system.Tolerance(w.point, s.scale)
	return weightedNorm(s.errors, s.scale) <= 0.1
}

// chordCrossing is [Solver.firstCrossing] for the chord of the step just tried.
func (s *Solver) chordCrossing(h float64) (before, after float64, found bool) {
	w := &s.switching
	for i, y := range s.Y {
		w.slope[i] = (s.next[i] - y) / h
	}
	w.length = h
	return s.firstCrossing()
}

// hop moves the solution along the segment to just past a switch.
func (s *Solver) hop(before, after float64) error {
	w := &s.switching
	if w.streak == 0 {
		w.streakStart = s.T
	}
	w.hops++
	w.streak++
	if w.streak > slidingHops || w.hops > maxHops {
		return &StallError{w.streakStart}
	}
	c := Crossing{Y: s.Y, Before: make([]float64, len(s.Y)), After: s.slope}
	left := s.switchesAt(before, nil)
	if err := s.f(s.along(before), w.point, c.Before); err != nil {
		return err
	}
	c.Switch = smoothestChange(left, s.switchesAt(after, nil))
	c.T = min(s.along(after), s.end)
	if err := s.f(c.T, w.point, c.After); err != nil {
		return err
	}
	s.T, s.explicit.primed = c.T, false
	copy(s.Y, w.point)
	if s.system.Cross == nil {
		return nil
	}
	return s.system.Cross(c)
}

// smoothestChange returns the switch that changes side by the least amount. Any
// that change by more only jump because of it.
func smoothestChange(left, right []float64) (index int) {
	least := math.Inf(1)
	for i := range min(len(left), len(right)) {
		if gap := math.Abs(right[i] - left[i]); (left[i] < 0) != (right[i] < 0) && gap < least {
			index, least = i, gap
		}
	}
	return index
}
