package sim

import "github.com/margincheck/margincheck/sim/internal/kernel"

// reduced is the Markov chain of (m, b), with b = √(q − m²). A sample enters
// through λ and n, its coordinates along the teacher and along the rest of the
// student, and through the squared length of its other d − 2 coordinates.
//
// This is one run on its own. A [pack] takes the same steps for many.
type reduced struct {
	*learner
	stream *kernel.Stream

	samples          [2 * kernel.SamplesPerBlock]float64 // pairs (λ, n)
	squares, scratch [kernel.Block]float64
	taken            int // of the squares
}

const reducedStride = 1 << 16

func newReduced(l *learner, kernelName string) *reduced {
	r := &reduced{learner: l, stream: kernel.NewStream(kernelName, &l.source)}
	l.rest = r.square
	return r
}

func (r *reduced) start() {
	r.stream.Restart()
	r.drawSquares()
}

func (r *reduced) drawSquares() {
	r.stream.FillChiSquare(&r.squares, &r.restLaw, &r.scratch)
	r.taken = 0
}

// square uses a χ². The next is always at hand, as a lane needs it to be.
func (r *reduced) square() float64 {
	square := r.squares[r.taken]
	r.taken++
	if r.taken == len(r.squares) {
		r.drawSquares()
	}
	return square
}

func (r *reduced) measure() {}

func (r *reduced) advance(to int64) error {
	for to = min(to, r.step+reducedStride); r.step < to; {
		i := r.step % kernel.SamplesPerBlock
		if i == 0 {
			r.stream.Fill(r.samples[:])
		}
		field, across := r.samples[2*i], r.samples[2*i+1]
		if err := r.learn(float64(r.state.Overlap*field)+float64(r.state.Perp*across), field, across); err != nil {
			return err
		}
	}
	return nil
}
