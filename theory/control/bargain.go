package control

import (
	"math"

	"github.com/margincheck/margincheck/internal/num/numeric"
)

// bargain selects the margins at which a label is worth its price,
//
//	mistake·Φ(−a) + weight·gain(u) > price.
//
// The myopic rule under a budget and both global optima have this form.
type bargain struct{ mistake, weight, price float64 }

func (b bargain) worth(s *student, u float64) float64 {
	m := s.sample(min(max(u, nearest), farthest))
	return b.mistake*m.wrong + b.weight*s.gain(&m)
}

// appendEdges appends the ends of the selected intervals of u, in order and in pairs.
//
// It scans a geometric grid, and looks inside every peak and dip, so that it
// follows a band all the way to its closing.
func (b bargain) appendEdges(edges []float64, s *student) []float64 {
	const ratio = 1.6
	excess := func(u float64) float64 {
		if x := b.worth(s, u) - b.price; x != 0 {
			return x
		}
		return -math.SmallestNonzeroFloat64 // A tie is not selected, and is no root.
	}
	cross := func(from, to float64) {
		if u, err := numeric.Root(excess, from, to, 1e-13*to); err == nil {
			edges = append(edges, u)
		}
	}
	first := len(edges)
	scale := 1 / max(s.cosec, s.root)
	var grid [3]probe // the last three points
	for u := 1e-9 * scale; grid[2].u < farthest; {
		grid = [3]probe{grid[1], grid[2], {u, excess(u)}}
		switch selected := grid[2].f > 0; {
		case grid[1].u == 0 && selected:
			edges = append(edges, 0)
		case grid[1].u == 0:
		case selected != (grid[1].f > 0):
			cross(grid[1].u, u)
		case grid[0].u > 0 && selected == (grid[0].f > 0):
			if inside, found := hiddenCrossing(excess, grid); found {
				cross(grid[0].u, inside)
				cross(inside, u)
			}
		}
		u = min(max(ratio*u, min(1e3*u, 0.02*scale), min(8*u, 0.2*scale)), farthest)
	}
	if (len(edges)-first)%2 == 1 {
		edges = append(edges, math.Inf(1))
	}
	return edges
}

type probe struct{ u, f float64 }

// hiddenCrossing looks for a point of the other sign between three probes of one
// sign, by golden sections, if the middle one is the nearest to zero.
func hiddenCrossing(f func(float64) float64, p [3]probe) (u float64, found bool) {
	const golden = 0.381966
	left, middle, right := p[0], p[1], p[2]
	if !(math.Abs(middle.f) < min(math.Abs(left.f), math.Abs(right.f))) {
		return 0, false
	}
	for right.u-left.u > 1e-8*right.u {
		slope := max(math.Abs(left.f-middle.f)/(middle.u-left.u), math.Abs(right.f-middle.f)/(right.u-middle.u))
		if math.Abs(middle.f) > 2*slope*(right.u-left.u) { // Even twice as steep, it would not get there.
			break
		}
		near, far := &left, &right
		if middle.u-left.u > right.u-middle.u {
			near, far = far, near
		}
		trial := probe{u: middle.u + golden*(far.u-middle.u)}
		switch trial.f = f(trial.u); {
		case (trial.f > 0) != (middle.f > 0):
			return trial.u, true
		case math.Abs(trial.f) < math.Abs(middle.f):
			*near, middle = middle, trial
		default:
			*far = trial
		}
	}
	return 0, false
}

// rates returns the rates of the selected margins, without those of an idle student.
func (b bargain) rates(s *student) (r rates) {
	edges := b.appendEdges(make([]float64, 0, 8), s)
	for i := 0; i < len(edges); i += 2 {
		s.addBand(&r, edges[i], edges[i+1], &fineRule)
	}
	return r
}
