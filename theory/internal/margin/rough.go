package margin

import (
	"github.com/margincheck/margincheck/internal/num/numeric"
)

// roughFarthest is where a rough scan ends. The normal mass beyond is 4e-8.
const roughFarthest = 5.5

var roughRule = numeric.Gauss(6)

// RoughDrift is the Value of [Switching.Rates] for a grid of many states, at a tenth
// of the cost. It is good to about 1e-3, and the combination of its parts that the
// switching function maximises to about 1e-6, since that is flat in the edges.
func (f Switching) RoughDrift(s *Student) Vector {
	value := func(u float64) float64 { return f.of(s.roughQuery(u)) }
	var r Rates
	edges := appendEdges(make([]float64, 0, 8), value, s.nextRoughProbe, min(roughFarthest, s.maxUsefulMargin()), 1e-3)
	for i := 0; i < len(edges); i += 2 {
		lo, hi := edges[i], edges[i+1]
		_, above := numeric.RoughNormal(lo)
		_, beyond := numeric.RoughNormal(hi)
		r.Value[Queries] += 2 * (above - beyond)
		for hi = min(hi, s.maxUsefulMargin()); lo < hi; {
			next := min(s.PanelEnd(lo, bulk), hi)
			width := next - lo
			for j, node := range roughRule.Nodes {
				density, _ := numeric.RoughNormal(lo + width*node)
				weight := 2 * density * width * roughRule.Weights[j]
				wrong, decrease, norm := s.roughQuery(lo + width*node)
				r.Value[Angle] -= weight * s.Cosec * decrease
				r.Value[Norm] += weight * norm
				r.Value[Mistakes] -= weight * wrong
			}
			lo = next
		}
	}
	s.AddUnqueried(&r)
	return r.Value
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
