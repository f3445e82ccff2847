package sim

import (
	"math"

	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/internal/rounding"
	"github.com/margincheck/margincheck/model"
)

// group is a group of a spectrum in dimension d. Its Share is size/d, and its
// Teacher is scaled with those shares.
type group struct {
	model.Group
	size    int
	restLaw rng.ChiSquare // of the squared length of all but two of its coordinates
}

// roundGroupSizes returns the groups of a spectrum in dimension d. No spectrum is one group of variance 1.
func roundGroupSizes(s *model.Spectrum, d int) (groups []group, _ error) {
	if s == nil {
		return []group{{Group: model.Group{Variance: 1, Share: 1, Teacher: 1}, size: d}}, nil
	}
	rounded, err := rounding.Spectrum(*s, d)
	if err != nil {
		return nil, err
	}
	for _, g := range rounded.Groups {
		size := int(math.Round(g.Share * float64(d)))
		groups = append(groups, group{g, size, rng.NewChiSquare(size - 2)})
	}
	return groups, nil
}

// meanVariance returns Σ f v.
func meanVariance(groups []group) (sum float64) {
	for _, g := range groups {
		sum += g.Share * g.Variance
	}
	return sum
}

// groupDirections is what a spectrum adds to the reduced chain. Each group has a plane,
// with one axis along its part of the teacher and one across. After whitening,
// the student is m t + b e, for unit vectors t and e in the sum of these planes.
// A decision needs only a sample's coordinates λ and n on t and e, so the others
// are drawn when the student learns.
type groupDirections struct {
	planes []plane
	unit   float64 // e is the planes' (along, across) times this
	spread float64 // Σ v t²
}

type plane struct {
	variance      float64
	teacher       float64 // t, which has nothing across
	along, across float64
}

// groupDraw is a fresh normal vector in a group: its coordinates in the plane, and the squared length of the rest.
type groupDraw struct{ along, across, rest float64 }

func newGroupDirections(groups []group) *groupDirections {
	s := &groupDirections{}
	for _, g := range groups {
		teacher := math.Sqrt(g.Share * g.Variance * g.Teacher)
		s.planes = append(s.planes, plane{variance: g.Variance, teacher: teacher})
		s.spread += g.Variance * teacher * teacher
	}
	return s
}

// start sets e to its direction at t = 0.
func (s *groupDirections) start(groups []group) {
	for j, g := range groups {
		s.planes[j].along, s.planes[j].across = 0, math.Sqrt(g.Share*g.Variance)
	}
	s.unit = 1 / math.Sqrt(meanVariance(groups))
}

// learn adds c v x to each group, and returns the new m and b. The whitened sample x is the fresh
// normal vector z with its coordinates on t and e replaced by λ and n:
//
//	x = z + (λ − z·t) t + (n − z·e) e.
//
// Then m rises by t·(b e + c v x), and the rest of that vector is the new b e.
func (s *groupDirections) learn(z []groupDraw, overlap, perp, c, field, across float64) (m, b float64) {
	planes := s.planes[:len(z)]
	var zt, ze, te, tvz, tve float64 // dot products, with the planes' vector in place of e
	for j := range planes {
		p, z := &planes[j], &z[j]
		tz, ta := p.teacher*z.along, p.teacher*p.along
		zt, te, tvz, tve = zt+tz, te+ta, tvz+p.variance*tz, tve+p.variance*ta
		ze += p.along*z.along + p.across*z.across
	}
	onT, onE, kept := field-zt, (across-ze*s.unit)*s.unit, perp*s.unit
	rise := kept*te + c*(tvz+onT*s.spread+onE*tve) // te is only rounding, which must not build up.
	var perp2 float64
	for j := range planes {
		p, z := &planes[j], &z[j]
		step := c * p.variance
		along := kept*p.along + step*(z.along+onT*p.teacher+onE*p.along) - rise*p.teacher
		inPlane := kept*p.across + step*(z.across+onE*p.across)
		across2 := inPlane*inPlane + step*step*z.rest
		p.along, p.across = along, math.Sqrt(across2)
		perp2 += along*along + across2
	}
	b = math.Sqrt(perp2)
	s.unit = 1 / b
	return overlap + rise, b
}
