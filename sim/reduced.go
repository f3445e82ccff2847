package sim

import (
	"math"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim/internal/kernel"
)

// reduced is the Markov chain of (m, b), with b = √(q − m²). A sample enters
// through λ and n, its coordinates along the teacher and along the rest of the
// student, and through the squared length of its other d − 2 coordinates.
type reduced struct {
	*learner
	noise *noise

	// With Adatron and a policy that is a fixed window of |ω|, the kernel takes the steps.
	inlined bool
	window  model.Band
	chain   kernel.Chain // kept here so that walk does not allocate
}

func newReduced(l *learner, kernelName string) *reduced {
	r := &reduced{learner: l, noise: newNoise(&l.source, kernelName, l.d)}
	l.rest = r.noise.square
	r.window, r.inlined = inlinedWindow(l.problem)
	return r
}

// inlinedWindow returns the band of a problem whose steps the kernel takes itself.
func inlinedWindow(p model.Problem) (model.Band, bool) {
	if p.Features() != 0 || !model.SameRule(p.Rule, model.Adatron{}) {
		return model.Band{}, false
	}
	return fixedWindow(p.Policy)
}

// fixedWindow returns the band of a built-in policy that reads only |ω|.
func fixedWindow(policy model.Policy) (model.Band, bool) {
	switch p := policy.(type) {
	case model.All:
		return model.Band{Lo: -1, Hi: math.Inf(1)}, true
	case model.None:
		return model.Band{}, true
	case model.Inner:
		return model.Band{Lo: -1, Hi: p.K}, true
	case model.Band:
		return p, true
	}
	return model.Band{}, false
}

func (r *reduced) start()   { r.noise.restart() }
func (r *reduced) measure() {}

func (r *reduced) advance(to int64) error {
	const stride = 1 << 16
	to = min(to, r.step+stride)
	if r.inlined {
		r.walk(to)
		return nil
	}
	for r.step < to {
		fields, across := r.noise.samples(to - r.step)
		r.noise.usedSamples += len(fields)
		for i, field := range fields {
			if err := r.learn(r.state.Overlap*field+r.state.Perp*across[i], field, across[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

// walk has the kernel take the same steps as decide and update.
func (r *reduced) walk(to int64) {
	c, s := &r.chain, &r.state
	*c = kernel.Chain{
		Lo: r.window.Lo, Hi: r.window.Hi, Rate: r.problem.Eta / float64(r.d),
		Overlap: s.Overlap, Perp: s.Perp, Queries: r.queries, Mistakes: r.mistakes,
	}
	for r.step < to {
		fields, across := r.noise.samples(to - r.step)
		steps, updates := r.noise.stream.Walk(c, fields, across, r.noise.unusedSquares())
		r.noise.usedSamples += steps
		r.noise.usedSquares += updates
		r.step += int64(steps)
		if updates > 0 {
			s.Overlap, s.Perp, s.Norm2 = c.Overlap, c.Perp, c.Overlap*c.Overlap+c.Perp*c.Perp
		}
	}
	r.queries, r.mistakes = c.Queries, c.Mistakes
}
