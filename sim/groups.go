package sim

import (
	"cmp"
	"math"
	"slices"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/model"
)

// group is a group of a spectrum in dimension d. Its Share is size/d, and its
// Teacher is scaled with those shares.
type group struct {
	model.Group
	size int
}

// roundGroupSizes gives each group a whole number of coordinates, by largest remainders.
// No spectrum is one group of variance 1.
func roundGroupSizes(s *model.Spectrum, d int) ([]group, error) {
	if s == nil {
		return []group{{model.Group{Variance: 1, Share: 1, Teacher: 1}, d}}, nil
	}
	asked := s.Normalised()
	groups, byRemainder := make([]group, len(asked)), make([]*group, len(asked))
	spare, leastShare := d, 1.0
	for j, g := range asked {
		groups[j], byRemainder[j] = group{g, int(g.Share * float64(d))}, &groups[j]
		spare, leastShare = spare-groups[j].size, min(leastShare, g.Share)
	}
	remainder := func(g *group) float64 { return g.Share*float64(d) - float64(g.size) }
	slices.SortStableFunc(byRemainder, func(a, b *group) int { return cmp.Compare(remainder(b), remainder(a)) })
	for _, g := range byRemainder[:min(max(spare, 0), len(groups))] {
		g.size++
	}
	for j, g := range groups {
		if g.size < 2 {
			return nil, fail.Param("d", d, "each group of the spectrum needs 2 coordinates, and group %d of %d would "+
				"get %d; use fewer groups, or a d of at least %.0f",
				j+1, len(groups), g.size, math.Ceil(2/leastShare*(1-1e-12)))
		}
		asked[j].Share = float64(g.size)
	}
	for j, g := range (model.Spectrum{Groups: asked}).Normalised() {
		groups[j].Group = g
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
type groupDirections []plane

type plane struct {
	variance      float64
	rest          rng.ChiSquare // of the group's coordinates outside the plane
	teacher       float64       // t, which has nothing across
	along, across float64       // e
	x, y          float64       // the sample
}

// start returns, in the memory of b, the directions at t = 0.
func (b groupDirections) start(groups []group) groupDirections {
	b, total := b[:0], meanVariance(groups)
	for _, g := range groups {
		b = append(b, plane{
			variance: g.Variance, rest: rng.NewChiSquare(g.size - 2),
			teacher: math.Sqrt(g.Share * g.Variance * g.Teacher), across: math.Sqrt(g.Share * g.Variance / total),
		})
	}
	return b
}

// learn adds c v times the whitened sample to each group, and returns the new m and b.
func (b groupDirections) learn(source *rng.Source, overlap, perp, c, field, across float64) (_, _ float64) {
	// A fresh normal vector, with its coordinates on t and e replaced by λ and n.
	for j := range b {
		p := &b[j]
		p.x, p.y = source.Normal(), source.Normal()
		field -= p.teacher * p.x
		across -= p.along*p.x + p.across*p.y
	}
	var rise, perp2 float64
	for j := range b {
		p := &b[j]
		p.x += field*p.teacher + across*p.along
		p.y += across * p.across
		p.along = perp*p.along + c*p.variance*p.x
		rise += p.teacher * p.along
	}
	for j := range b {
		p := &b[j]
		step := c * p.variance
		inPlane := perp*p.across + step*p.y
		across2 := inPlane*inPlane + step*step*p.rest.Draw(source)
		p.along, p.across = p.along-rise*p.teacher, math.Sqrt(across2)
		perp2 += p.along*p.along + across2
	}
	perp = math.Sqrt(perp2)
	for j := range b {
		b[j].along /= perp
		b[j].across /= perp
	}
	return overlap + rise, perp
}
