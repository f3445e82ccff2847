package theory

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/internal/num/ode"
	"github.com/margincheck/margincheck/model"
)

// slider is the drift of a system whose path may slide along a switch g = 0. That happens where both sides
// push the state towards the switch, so that a run crosses it all the time. The limit is then Filippov's,
//
//	F = α F⁻ + (1 − α) F⁺,   where α makes dg/dt = 0,
//
// with F⁻ the drift for g < 0. The path leaves the switch when α reaches 0 or 1.
type slider struct {
	*integration
	sliding, slid bool // now, and at any time so far

	// Of the switch along which the path slides:
	index  int
	across []float64 // F⁻ − F⁺ at the last step. An error in α moves the path that way.
	slope  float64   // the derivative of g in that direction, which is above 0
}

// sides describes the two sides of the switch near a point, the negative one first.
type sides struct {
	y, drift [2][]float64
	speed    [2]float64 // dg/dt
	distance float64    // from the point to the switch, in units of slider.across
}

func (b *sides) attract() bool { return b.speed[0] > 0 && b.speed[1] < 0 }

// near reports whether the point lies on the switch, but for the solver's error.
func (b *sides) near(t float64) bool { return math.Abs(b.distance) <= 1e-6*(1+t) }

// exit returns the side to which the path goes if the switch does not attract it, and whether the point is there.
func (b *sides) exit() (side int, reached bool) {
	if b.speed[0] <= 0 {
		return 0, b.distance > 0
	}
	return 1, b.distance < 0
}

func (s *slider) drift(t float64, y, dy []float64) error {
	if !s.sliding {
		return s.Drift(t, y, dy)
	}
	b, found := s.sidesAt(t, y)
	side, reached := b.exit()
	switch {
	case found && b.attract():
		// Each weight is computed apart, since either can be tiny.
		slope := b.speed[0] - b.speed[1]
		floats.AddScaled(floats.ScaleTo(dy, -b.speed[1]/slope, b.drift[0]), b.speed[0]/slope, b.drift[1])
	case found && !reached:
		copy(dy, b.drift[side])
	default:
		return s.Drift(t, y, dy)
	}
	return nil
}

// cross starts to slide if the switch that the path has just crossed attracts it. A second
// such switch is crossed back and forth, until the solver stalls.
func (s *slider) cross(at ode.Crossing) error {
	if s.sliding || !driftJumps(at, len(at.Y)) {
		return nil
	}
	s.index, s.slope = at.Switch, math.Inf(1)
	s.across = floats.SubTo(make([]float64, len(at.Y)), at.Before, at.After)
	if s.value(at.T, at.Y) < 0 {
		floats.Scale(-1, s.across)
	}
	b, found := s.sidesAt(at.T, at.Y)
	s.sliding = found && b.near(at.T) && b.attract()
	s.slid = s.slid || s.sliding
	return nil
}

// settle comes before each step. It puts a sliding path back on its switch, or lets it leave.
func (s *slider) settle(t float64, y []float64) {
	if !s.sliding {
		return
	}
	b, found := s.sidesAt(t, y)
	if !found || !b.near(t) { // The switch itself has jumped.
		s.sliding = false
		return
	}
	if !b.attract() {
		s.sliding = false
		if side, reached := b.exit(); !reached {
			copy(y, b.y[side])
		}
		return
	}
	floats.AddScaled(y, b.distance, s.across)
	floats.SubTo(s.across, b.drift[0], b.drift[1])
	s.slope = b.speed[0] - b.speed[1]
}

// otherSwitches appends the switches for the solver. While the path slides they are those of both
// sides, and one that differs between the sides keeps only its sign.
func (s *slider) otherSwitches(dst []float64, t float64, y []float64) []float64 {
	if !s.sliding {
		return s.switchesAt(dst, t, y)
	}
	b, found := s.straddle(t, y)
	if !found {
		b.y = [2][]float64{y, y}
	}
	negative, positive := s.switchesAt(nil, t, b.y[0]), s.switchesAt(nil, t, b.y[1])
	negative[s.index], positive[s.index] = -1, 1
	for i := range negative {
		if (negative[i] < 0) != (positive[i] < 0) {
			negative[i], positive[i] = math.Copysign(1, negative[i]), -math.Copysign(1, negative[i])
		}
	}
	return append(append(dst, negative...), positive...)
}

// beside returns a point on each side of the switch while the path slides, and otherwise y itself.
func (s *slider) beside(t float64, y []float64) [][]float64 {
	if s == nil || !s.sliding {
		return [][]float64{y}
	}
	distance := 1e-6 * (1 + t)
	return [][]float64{s.moved(y, -distance), s.moved(y, distance)}
}

// Side is a point just beside the switch along which a path slides, with the share of the time that runs spend there.
type Side struct {
	model.Point
	Share float64
}

// shares returns the two sides of the switch, or nil unless the path slides.
func (s *slider) shares(t float64, y []float64) []Side {
	if !s.sliding {
		return nil
	}
	b, found := s.sidesAt(t, y)
	if !found || !b.attract() {
		return nil
	}
	near, slope := s.beside(t, y), b.speed[0]-b.speed[1]
	return []Side{{s.Measure(t, near[0]), -b.speed[1] / slope}, {s.Measure(t, near[1]), b.speed[0] / slope}}
}

func (s *slider) value(t float64, y []float64) float64 { return s.switchesAt(nil, t, y)[s.index] }

func (s *slider) moved(y []float64, distance float64) []float64 {
	return floats.AddScaledTo(make([]float64, len(y)), y, distance, s.across)
}

// straddle finds the switch in the direction across from y, and a point a few roundings to each side of it.
func (s *slider) straddle(t float64, y []float64) (b sides, found bool) {
	g := func(distance float64) float64 { return s.value(t, s.moved(y, distance)) }
	here, least := g(0), 1e-20*(1+t)
	reach := max(2*math.Abs(here)/s.slope, least)
	if here >= 0 {
		reach = -reach
	}
	for (g(reach) < 0) == (here < 0) {
		reach *= 16
		if !(math.Abs(reach) < 1+t) {
			return b, false
		}
	}
	var err error
	b.distance, err = numeric.Root(g, 0, reach, least)
	for gap := least; err == nil && gap < 1e-6*(1+t); gap *= 8 {
		if g(b.distance-gap) < 0 && g(b.distance+gap) > 0 {
			// The policy may round its comparison otherwise than its switch, so there is room to spare.
			b.y = [2][]float64{s.moved(y, b.distance-8*gap), s.moved(y, b.distance+8*gap)}
			return b, true
		}
	}
	return b, false
}

func (s *slider) sidesAt(t float64, y []float64) (sides, bool) {
	b, found := s.straddle(t, y)
	for side := 0; side < 2 && found; side++ {
		b.drift[side] = make([]float64, len(y))
		found = s.Drift(t, b.y[side], b.drift[side]) == nil // The drift at y then reports the error.
	}
	return b, found && s.setSpeeds(t, &b)
}

// setSpeeds takes the differences of g along each side's drift. It wants three points at which g is nearly
// straight, and so keeps clear of any kink or jump of g. The error that remains is what settle removes.
func (s *slider) setSpeeds(t float64, b *sides) bool {
	const straight = 1e-4
	point := slices.Clone(b.y[0])
	for h := 3e-5*t + 1e-7; h > 1e-13*t+1e-18; h /= 16 {
		for _, centre := range [...]float64{0, 1, -1} {
			var bend float64
			for side, drift := range b.drift {
				var g [3]float64
				for i := range g {
					step := (centre + float64(i-1)) * h
					g[i] = s.value(t+step, floats.AddScaledTo(point, b.y[side], step, drift))
				}
				second := g[2] - 2*g[1] + g[0]
				b.speed[side] = ((g[2]-g[0])/2 - centre*second) / h
				bend += math.Abs(second)
			}
			slope := math.Abs(b.speed[0] - b.speed[1]) // It overflows if h is too long for a very fast drift.
			if numeric.Finite(slope) && bend <= straight*h*slope {
				return true
			}
		}
	}
	return false
}
