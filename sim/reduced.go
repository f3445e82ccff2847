package sim

import (
	"math"

	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim/internal/kernel"
)

// planar is the Markov chain of (m, b), with b = √(q − m²). A sample enters
// through λ and n, its coordinates along the teacher and along the rest of the
// student, and through the squared length of its other d − 2 coordinates.
type planar struct {
	*learner
	restLaw    rng.ChiSquare    // of that squared length
	rest       func() float64   // draws from it
	directions *groupDirections // nil without a spectrum
	// groupDraws returns what one update of the directions needs.
	groupDraws func() []groupDraw
}

func newPlanar(l *learner) planar {
	law := rng.NewChiSquare(l.d - 2)
	p := planar{learner: l, restLaw: law, rest: func() float64 { return law.Draw(&l.source) }}
	if l.problem.Spectrum != nil {
		p.directions = newGroupDirections(l.groups)
		draws := make([]groupDraw, len(l.groups))
		p.groupDraws = func() []groupDraw {
			for j := range draws {
				draws[j].along, draws[j].across = l.source.Normal(), l.source.Normal()
			}
			for j := range draws {
				draws[j].rest = l.groups[j].restLaw.Draw(&l.source)
			}
			return draws
		}
	}
	return p
}

func (p *planar) start() {
	if p.directions != nil {
		p.directions.start(p.groups)
	}
}

// learn takes a step on a sample with the coordinates λ and n. Its label is sign y, before the learner adds any noise.
func (p *planar) learn(margin, y, field, across float64) error {
	c, err := p.decide(margin, y)
	if c == 0 && p.keep == 1 {
		return err
	}
	// The conversions keep each product from fusing with a sum, as in the lanes of a pack.
	m, b := float64(p.keep*p.state.Overlap), float64(p.keep*p.state.Perp)
	switch {
	case c == 0:
	case p.directions != nil:
		m, b = p.directions.learn(p.groupDraws(), m, b, c, field, across)
	default:
		b += float64(c * across)
		m, b = m+float64(c*field), math.Sqrt(float64(b*b)+float64(c*c*p.rest()))
	}
	p.state.Overlap, p.state.Perp, p.state.Norm2 = m, b, float64(m*m)+float64(b*b)
	return err
}

// reduced is one run of the [planar] chain, which draws its random numbers a block at a
// time. It can take its steps on its own, or lend its numbers to a lane of a [pack].
type reduced struct {
	planar
	stream *kernel.Stream

	samples [2 * kernel.SamplesPerBlock]float64 // pairs (λ, n)
	flipped uint64                              // as in [kernel.Lanes]

	squares [kernel.Block]float64 // without a spectrum, a block of χ²
	updates []groupDraw           // with one, a block of updates, each with a draw for every group
	taken   int                   // of the squares, or of the draws
	scratch *scratch
}

// scratch is memory that the runs of a pack share, so that it stays in the cache.
type scratch struct {
	normals, squares [kernel.Block]float64
	pairs            [2 * kernel.Block]float64
}

const reducedStride = 1 << 16

func newReduced(l *learner, kernelName string) *reduced {
	r := &reduced{planar: newPlanar(l), stream: kernel.NewStream(kernelName, &l.source)}
	r.scratch = new(scratch)
	r.rest, r.groupDraws = r.nextSquare, r.nextUpdate
	l.noise = model.Noise{} // drawSamples adds it.
	if r.directions != nil {
		r.updates = make([]groupDraw, kernel.Block*len(l.groups))
	}
	return r
}

func (r *reduced) start() {
	r.planar.start()
	r.stream.Restart()
	r.taken = len(r.updates)
	if r.directions == nil {
		r.drawSquares()
	}
}

// drawSamples fills a block with pairs (λ, n), and returns the samples whose label is not sign λ.
func (r *reduced) drawSamples(samples []float64) (flipped uint64) {
	r.stream.Fill(samples)
	noise := &r.problem.Noise
	if noise.Sigma > 0 {
		r.stream.Fill(r.scratch.normals[:])
		for i, z := range &r.scratch.normals {
			field := samples[2*i]
			flipped = 2*flipped + (math.Float64bits(field)^math.Float64bits(field+float64(noise.Sigma*z)))>>63
		}
	}
	return flipped ^ r.source.Bernoulli(noise.Flip)
}

func (r *reduced) drawSquares() {
	r.stream.FillChiSquare(&r.squares, &r.restLaw, &r.scratch.normals)
	r.taken = 0
}

// nextSquare uses a χ². The one after it is always at hand, as a lane needs it to be.
func (r *reduced) nextSquare() float64 {
	square := r.squares[r.taken]
	r.taken++
	if r.taken == len(r.squares) {
		r.drawSquares()
	}
	return square
}

func (r *reduced) nextUpdate() []groupDraw {
	if r.taken == len(r.updates) {
		r.drawUpdates()
	}
	first := r.taken
	r.taken += len(r.groups)
	return r.updates[first:r.taken]
}

func (r *reduced) drawUpdates() {
	s, groups := r.scratch, len(r.groups)
	for j := range groups {
		r.stream.Fill(s.pairs[:])
		r.stream.FillChiSquare(&s.squares, &r.groups[j].restLaw, &s.normals)
		for i, square := range &s.squares {
			r.updates[i*groups+j] = groupDraw{s.pairs[2*i], s.pairs[2*i+1], square}
		}
	}
	r.taken = 0
}

func (r *reduced) advance(to int64) error {
	for to = min(to, r.step+reducedStride); r.step < to; {
		i := int(r.step % kernel.SamplesPerBlock)
		if i == 0 {
			r.flipped = r.drawSamples(r.samples[:])
		}
		field, across := r.samples[2*i], r.samples[2*i+1]
		margin := float64(r.state.Overlap*field) + float64(r.state.Perp*across)
		if err := r.learn(margin, kernel.Label(field, r.flipped, i), field, across); err != nil {
			return err
		}
	}
	return nil
}
