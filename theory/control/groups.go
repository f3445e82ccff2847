package control

import (
	"math"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/internal/margin"
)

// groups is the [dynamics] of a spectrum. Its coordinates are rⱼ and Pⱼ of each group, Q and M:
//
//	drⱼ/dt = vⱼ (U + A (rⱼ − m)) − γ rⱼ,   dPⱼ/dt = vⱼ (2A Pⱼ + D) − 2γ Pⱼ.
//
// U, A and D are those of the isotropic student with the same m and q.
type groups struct {
	problem model.Problem
	groups  []model.Group
	// The isotropic drift is linear in η but for D, so twice the rate tells D from the rest.
	learner, doubled *margin.Learner
}

func newGroups(p model.Problem) *groups {
	plain := p
	plain.Decay = 0
	twice := plain
	twice.Eta *= 2
	return &groups{p, p.Spectrum.Normalised(), margin.NewLearner(plain), margin.NewLearner(twice)}
}

func (g *groups) Start() []float64 {
	var variance float64
	for _, group := range g.groups {
		variance += group.Share * group.Variance
	}
	var y []float64
	for s := g.problem.Start(); len(y) < 2*len(g.groups); {
		y = append(y, s.Overlap, s.Perp*s.Perp/variance)
	}
	return append(y, 0, 0)
}

// overlaps returns m and q − m².
func (g *groups) overlaps(y []float64) (m, perp2 float64) {
	for j, group := range g.groups {
		m += group.Share * group.Variance * group.Teacher * y[2*j]
	}
	for j, group := range g.groups {
		perp2 += group.Share * group.Variance * (group.Teacher*(y[2*j]-m)*(y[2*j]-m) + y[2*j+1])
	}
	return m, perp2
}

func (g *groups) SetTolerances(dst, y []float64, tol, fewQueries, fewMistakes float64) {
	_, perp2 := g.overlaps(y)
	for j, group := range g.groups {
		small := math.Abs(perp2) / group.Variance // At this size in every group, P would make up q − m².
		dst[2*j], dst[2*j+1] = tol*math.Sqrt(small/group.Teacher), tol*small
	}
	n := len(y) - 2
	dst[n], dst[n+1] = tol*(math.Abs(y[n])+fewQueries), tol*(math.Abs(y[n+1])+fewMistakes)
}

func (g *groups) Summary(y []float64) margin.Vector {
	m, perp2 := g.overlaps(y)
	return margin.Vector{-math.Asinh(m / math.Sqrt(perp2)), math.Log((m*m + perp2) / g.problem.Q0), y[len(y)-2], y[len(y)-1]}
}

func (g *groups) PullSummary(y []float64, weight margin.Vector, dst []float64) {
	m, perp2 := g.overlaps(y)
	q := m*m + perp2
	byOverlap := 2*weight[margin.Norm]*m/q - weight[margin.Angle]/math.Sqrt(q)
	byPerp2 := weight[margin.Norm]/q + weight[margin.Angle]*m/(2*perp2*math.Sqrt(q))
	for j, group := range g.groups {
		dst[2*j] += group.Share * group.Variance * group.Teacher * (byOverlap + 2*byPerp2*(y[2*j]-m))
		dst[2*j+1] += group.Share * group.Variance * byPerp2
	}
	dst[len(y)-2] += weight[margin.Queries]
	dst[len(y)-1] += weight[margin.Mistakes]
}

// forces are U, A and D, with the isotropic rates that they come from.
type forces struct {
	pull, damping, diffusion float64

	student     margin.Student
	once, twice bandRates // at η and 2η
	square      float64   // D/q
}

// at returns the forces of a band. With ż and ṅ the isotropic rates of z and ln q,
//
//	U = √q (ṅ cos θ/2 − ż sin²θ),   A = ṅ/2 + ż cos θ − D/(2q sin²θ).
func (g *groups) at(b model.Block, t float64, y []float64) (f forces, err error) {
	summary := g.Summary(y)
	if f.student, f.once, err = ratesOf(g.learner, b, t, summary); err != nil {
		return f, err
	}
	if _, f.twice, err = ratesOf(g.doubled, b, t, summary); err != nil {
		return f, err
	}
	s, turn, growth := &f.student, f.once.Value[margin.Angle], f.once.Value[margin.Norm]
	cos, cosec2 := s.Cot/s.Cosec, s.Cosec*s.Cosec
	f.square = f.twice.Value[margin.Norm]/2 - growth
	f.pull, f.damping, f.diffusion = s.Root*(growth*cos/2-turn/cosec2), growth/2+turn*cos-f.square*cosec2/2, f.square*s.Root*s.Root
	return f, nil
}

func (g *groups) BandDrift(b model.Block, t float64, y, dy []float64) error {
	f, err := g.at(b, t, y)
	m, _ := g.overlaps(y)
	for j, group := range g.groups {
		dy[2*j] = group.Variance*(f.pull+f.damping*(y[2*j]-m)) - g.problem.Decay*y[2*j]
		dy[2*j+1] = group.Variance*(2*f.damping*y[2*j+1]+f.diffusion) - 2*g.problem.Decay*y[2*j+1]
	}
	copy(dy[len(y)-2:], f.once.Value[margin.Queries:])
	return err
}

func (g *groups) PullBand(b model.Block, t float64, y, weight, dst []float64) (model.Block, error) {
	f, err := g.at(b, t, y)
	if err != nil {
		return model.Block{}, err
	}
	m, _ := g.overlaps(y)
	var byPull, byDamping, byDiffusion float64
	for j, group := range g.groups {
		byPull += group.Variance * weight[2*j]
		byDamping += group.Variance * (weight[2*j]*(y[2*j]-m) + 2*weight[2*j+1]*y[2*j+1])
		byDiffusion += group.Variance * weight[2*j+1]
		rate := group.Variance*f.damping - g.problem.Decay
		dst[2*j], dst[2*j+1] = rate*weight[2*j], 2*rate*weight[2*j+1]
	}
	clear(dst[len(y)-2:])

	s, turn, growth := &f.student, f.once.Value[margin.Angle], f.once.Value[margin.Norm]
	cos, sin2 := s.Cot/s.Cosec, 1/(s.Cosec*s.Cosec)
	bySquare, byOverlap := byDiffusion*s.Root*s.Root-byDamping/(2*sin2), -f.damping*byPull
	byRates := margin.Vector{byDamping*cos - byPull*s.Root*sin2, (byPull*m+byDamping)/2 - bySquare, weight[len(y)-2], weight[len(y)-1]}
	through := func(once, twice margin.Vector) float64 { return dot(byRates, once) + bySquare*twice[margin.Norm]/2 }
	g.PullSummary(y, margin.Vector{ // Along z, cos θ changes by −sin²θ, and ln sin θ by cos θ.
		margin.Angle: through(f.once.ByAngle, f.twice.ByAngle) + byDamping*(f.square*cos/sin2-turn*sin2) -
			s.Root*sin2*(byPull*(growth/2+2*turn*cos)+byOverlap),
		margin.Norm:    through(f.once.ByNorm, f.twice.ByNorm) + (byPull*f.pull+byOverlap*m)/2 + byDiffusion*f.diffusion,
		margin.Queries: through(f.once.ByQueries, f.twice.ByQueries),
	}, dst)
	return model.Block{Lo: through(f.once.byLo, f.twice.byLo), Hi: through(f.once.byHi, f.twice.byHi), P: through(f.once.byP, f.twice.byP)}, nil
}
