package sim

import (
	"math"

	"github.com/margincheck/margincheck/internal/rng"
	"github.com/margincheck/margincheck/model"
)

// reduced is the Markov chain of (m, b), with b = √(q − m²). A sample enters
// through λ and n, its coordinates along the teacher and along the rest of the
// student, and through the squared length of its other d − 2 coordinates.
type reduced struct {
	*learner
	noise noise
	rest  rng.ChiSquare

	// With Adatron and a policy that is a fixed window of |ω|, the step is inlined.
	inlined bool
	window  model.Band
}

func newReduced(l *learner, _ string) *reduced {
	r := &reduced{learner: l, rest: rng.NewChiSquare(l.d - 2)}
	if _, ok := l.problem.Rule.(model.Adatron); ok {
		r.window, r.inlined = fixedWindow(l.problem.Policy)
	}
	return r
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

func (r *reduced) start()   { r.noise.discard() }
func (r *reduced) measure() {}

func (r *reduced) advance(to int64) error {
	const stride = 1 << 16
	for to = min(to, r.step+stride); r.step < to; {
		pairs := r.noise.pairs(&r.source, to-r.step)
		if r.inlined {
			r.stepInlined(pairs)
			continue
		}
		for i := 0; i < len(pairs)-1; i += 2 {
			field, across := pairs[i], pairs[i+1]
			c, err := r.decide(r.state.Overlap*field+r.state.Perp*across, field)
			if err != nil {
				return err
			}
			if c != 0 {
				r.move(c, field, across)
			}
		}
	}
	return nil
}

// move applies m ← m + cλ and b² ← (b + cn)² + c² χ²(d − 2).
func (r *reduced) move(c, field, across float64) {
	s := &r.state
	inPlane := s.Perp + c*across
	perp2 := inPlane*inPlane + c*c*r.rest.Draw(&r.source)
	s.Overlap += c * field
	s.Perp = math.Sqrt(perp2)
	s.Norm2 = s.Overlap*s.Overlap + perp2
}

// stepInlined takes the same steps as decide, with one branch for each.
func (r *reduced) stepInlined(pairs []float64) {
	var queries, mistakes int64
	for i := 0; i < len(pairs)-1; i += 2 {
		field, across := pairs[i], pairs[i+1]
		margin := r.state.Overlap*field + r.state.Perp*across
		size := math.Abs(margin)
		queried := count(r.window.Lo < size) & count(size < r.window.Hi)
		wrong := count(margin*field < 0)
		queries += queried
		mistakes += wrong &^ queried
		if queried&wrong != 0 {
			r.move(-r.rate*margin, field, across)
		}
	}
	r.step += int64(len(pairs) / 2)
	r.queries += queries
	r.mistakes += mistakes
}
