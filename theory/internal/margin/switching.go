package margin

import (
	"math"

	"github.com/margincheck/margincheck/internal/num/numeric"
)

// Switching is the switching function of a bang-bang policy, which queries where
//
//	MistakeCost·P(mistake | u) + Costate·(the fall of θ) − NormCostate·(the rise of ln q) − Price > 0.
//
// The myopic policy under a budget and every global optimum have this form.
type Switching struct{ MistakeCost, Costate, NormCostate, Price float64 }

// At returns the function at one margin.
func (f Switching) At(s *Student, u float64) float64 {
	var m Sample
	s.Query(&m, min(max(u, Nearest), Farthest))
	mean := m.Moments()
	_, norm := s.Drift(mean)
	wrong := m.Wrong.Chance
	if math.Abs(m.a) < 1e-3 { // At a price of ½ a band closes on u = 0, where the chance less ½ needs its digits.
		wrong, f.Price = (s.Problem.Noise.Flip-0.5)*math.Erf(m.a/math.Sqrt2), f.Price-f.MistakeCost/2
	}
	return f.of(wrong, s.AngleDecrease(mean), norm)
}

func (f Switching) of(wrong, decrease, norm float64) float64 {
	return f.MistakeCost*wrong + f.Costate*decrease - f.NormCostate*norm - f.Price
}

// AppendEdges appends the ends of the selected intervals of u, in order and in pairs.
func (f Switching) AppendEdges(edges []float64, s *Student) []float64 {
	return appendEdges(edges, func(u float64) float64 { return f.At(s, u) }, s.nextProbe, Farthest, 1e-13)
}

// appendEdges finds where f is positive, to a relative tolerance. It scans a grid, and
// looks inside every peak and dip, so that it follows a band all the way to its closing.
func appendEdges(edges []float64, f, next func(u float64) float64, last, tolerance float64) []float64 {
	var grid [3]numeric.Probe // the last three points
	value := func(u float64) float64 {
		if x := f(u); x != 0 {
			return x
		}
		return -math.SmallestNonzeroFloat64 // A tie is not selected, and is no root.
	}
	remembered := func(u float64) float64 {
		for _, known := range grid {
			if known.X == u {
				return known.F
			}
		}
		return value(u)
	}
	cross := func(from, to float64) {
		if u, err := numeric.Root(remembered, from, to, tolerance*to); err == nil {
			edges = append(edges, u)
		}
	}
	first := len(edges)
	for grid[2].X < last {
		u := next(grid[2].X)
		grid = [3]numeric.Probe{grid[1], grid[2], {X: u, F: value(u)}}
		switch selected := grid[2].F > 0; {
		case grid[1].X == 0 && selected:
			edges = append(edges, 0)
		case selected != (grid[1].F > 0):
			cross(grid[1].X, u)
		default:
			if inside, found := hiddenCrossing(value, grid); found {
				cross(grid[0].X, inside)
				cross(inside, u)
			}
		}
	}
	if (len(edges)-first)%2 == 1 {
		edges = append(edges, math.Inf(1))
	}
	return edges
}

// nextProbe returns the point of the grid after u. Well below its least scale the
// switching function is nearly a line, so the grid strides up to a fifth of that, and
// is geometric from there. It ends with two close points, whose slope shows a peak before them.
func (s *Student) nextProbe(u float64) float64 {
	const ratio, lastButOne = 1.6, 0.9999 * Farthest
	if u >= lastButOne {
		return Farthest
	}
	scale := 1 / max(s.Cosec, s.Root)
	return s.besideKinks(u, min(max(ratio*u, 1e-9*scale, min(1e3*u, 0.02*scale), min(8*u, 0.2*scale)), lastButOne))
}

// besideKinks shortens a stride so that each side of a kink gets two points, for its value and slope.
func (s *Student) besideKinks(u, next float64) float64 {
	const beside, near = 1e-12, 1e-4
	for kink := s.NextKink(u / (1 + 2*near)); kink*(1-near) < next; kink = s.NextKink(kink) {
		for _, offset := range [...]float64{-near, -beside, beside, near} {
			if x := kink * (1 + offset); x > u {
				next = min(next, x)
			}
		}
	}
	return next
}

// hiddenCrossing looks for a point of the other sign between three probes, if they
// have one sign and the middle one is the nearest to zero.
func hiddenCrossing(f func(float64) float64, p [3]numeric.Probe) (u float64, found bool) {
	sign := math.Copysign(1, p[1].F)
	for i := range p {
		p[i].F *= sign
	}
	if !(p[1].F < min(p[0].F, p[2].F)) {
		return 0, false
	}
	lowest := numeric.GoldenSection(func(u float64) float64 { return sign * f(u) }, p[0], p[1], p[2],
		func(left, middle, right numeric.Probe) bool {
			width := right.X - left.X
			slope := max((left.F-middle.F)/(middle.X-left.X), (right.F-middle.F)/(right.X-middle.X))
			// It gives up where even twice the slope would not get to zero, or a peak is flat to rounding.
			return middle.F < 0 || middle.F > 2*slope*width || width <= 1e-8*right.X
		})
	return lowest.X, lowest.F < 0
}

var fineRule = numeric.Gauss(11)

// Rates returns the drift of the policy.
func (f Switching) Rates(s *Student) Rates {
	r := s.Unqueried()
	edges := f.AppendEdges(make([]float64, 0, 8), s)
	for i := 0; i < len(edges); i += 2 {
		s.AddBand(&r, edges[i], edges[i+1], &fineRule)
	}
	return r
}

// roughFarthest is where a rough scan ends. The normal mass beyond is 4e-8.
const roughFarthest = 5.5

var roughRule = numeric.Gauss(6)

// RoughDrift is the Value of [Switching.Rates] for a grid of many states, at a tenth
// of the cost. It is good to about 1e-3, and the combination of its parts that the
// switching function maximises to about 1e-6, since that is flat in the edges.
func (f Switching) RoughDrift(s *Student) Vector {
	value := func(u float64) float64 { return f.of(s.roughQuery(u)) }
	rates := s.Unqueried().Value
	edges := appendEdges(make([]float64, 0, 8), value, s.nextRoughProbe, min(roughFarthest, s.maxUsefulMargin()), 1e-3)
	for i := 0; i < len(edges); i += 2 {
		lo, hi := edges[i], edges[i+1]
		_, above := numeric.RoughNormal(lo)
		_, beyond := numeric.RoughNormal(hi)
		rates[Queries] += 2 * (above - beyond)
		for hi = min(hi, s.maxUsefulMargin()); lo < hi; {
			next := min(s.PanelEnd(lo, bulk), hi)
			width := next - lo
			for j, node := range roughRule.Nodes {
				density, _ := numeric.RoughNormal(lo + width*node)
				weight := 2 * density * width * roughRule.Weights[j]
				wrong, decrease, norm := s.roughQuery(lo + width*node)
				rates[Angle] -= weight * s.Cosec * decrease
				rates[Norm] += weight * norm
				rates[Mistakes] -= weight * wrong
			}
			lo = next
		}
	}
	return rates
}

// roughQuery is [Student.Query] with tabulated normal functions.
func (s *Student) roughQuery(u float64) (wrong, decrease, norm float64) {
	var m Sample
	s.tabulatedQuery(&m, u)
	mean := m.Moments()
	_, norm = s.Drift(mean)
	return m.Wrong.Chance, s.AngleDecrease(mean), norm
}

// nextRoughProbe is [Student.nextProbe] with about half the points.
func (s *Student) nextRoughProbe(u float64) float64 {
	scale := 1 / s.Stretch
	if !s.polynomial && s.Root > s.Stretch {
		scale = 1 / s.Root
	}
	next := 1.8 * u
	switch {
	case u == 0:
		next = 1e-9 * scale
	case u < 0.04*scale:
		next = 0.05 * scale
	case u < 0.25*scale:
		next = 0.45 * scale
	case next > roughFarthest:
		next = roughFarthest
	}
	return s.besideKinks(u, next)
}
