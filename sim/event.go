package sim

import (
	"errors"
	"math"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/model"
)

// errCapped is what advance returns when a run has used up its events.
var errCapped = errors.New("the run has used up its events")

// event is the reduced chain, without the steps at which nothing is counted.
//
// In the plane of the teacher and the student, a sample has the coordinates
// u = ω/√q and v. It matters only in the strip |ω| ≤ reach, where the policy may
// query, or in the wedge of mistakes. Each step is a candidate for one of them
// with a chance that bounds theirs and needs no special function, and rejection
// then thins the candidates to the exact normal law.
type event struct {
	planar
	bounded model.Bounded // nil if no sample can be skipped
	limit   int64         // on events
	events  int64         // candidates and ordinary steps so far

	// A sample outside the strip and the wedge is a mistake if its label is flipped.
	// Those are counted at output times, from a stream that nothing else reads.
	flips   rng.Source
	settled int64 // the steps whose mistakes have been counted

	// What happens next is drawn once and kept across output times, so that they
	// do not change the run.
	next     int64 // the step at which it happens
	action   action
	ordinary int // steps left to take before the reach is asked for again

	reach, norm float64 // the policy's reach in ω, and √q
	slope       float64 // tan θ
	strip, both float64 // the chances of a candidate for the strip, and for either
	hazard      float64 // −ln(1 − both)
}

type action int

const (
	renew action = iota // ask for the reach, and draw the skip
	candidate
	ordinaryStep
)

func newEvent(l *learner, limit int64) *event {
	return &event{planar: newPlanar(l), bounded: skippable(l.problem), limit: limit}
}

// skippable returns the policy, if samples can be skipped under it, and otherwise nil.
func skippable(p model.Problem) model.Bounded {
	if bounded, ok := p.Policy.(model.Bounded); ok && covers(withSkips, p) {
		return bounded
	}
	return nil
}

func (e *event) start() {
	e.planar.start()
	e.events, e.settled, e.next, e.action = 0, 0, 0, renew
	if e.problem.Noise.Flip > 0 {
		e.flips.Reset(e.source.Uint64())
	}
}

func (e *event) advance(to int64) error {
	const stride = 1 << 16
	for range stride {
		if e.next >= to {
			e.step = to
			if flip := e.problem.Noise.Flip; flip > 0 {
				e.mistakes += e.flips.Binomial(e.step-e.settled, flip)
				e.settled = e.step
			}
			return nil
		}
		e.step = e.next
		var err error
		switch {
		case e.action == renew:
			err = e.schedule()
		case e.events >= e.limit:
			err = errCapped
		default:
			err = e.examine()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// schedule skips to the next candidate, or to the step at which the reach lapses.
func (e *event) schedule() error {
	// A candidate costs about two ordinary steps.
	const worthSkipping, ordinaryBatch = 0.5, 8
	e.action, e.ordinary = ordinaryStep, ordinaryBatch
	if e.bounded == nil {
		return nil
	}
	e.updateCounts()
	reach, until := e.bounded.Reach(e.state)
	if !(reach >= 0) || math.IsNaN(until) {
		return fail.Invalid("the policy's Reach at t = %.6g is %g until %g: "+
			"it must be a margin of at least 0, and a time", e.state.T, reach, until)
	}
	e.reach, e.norm, e.slope = reach, math.Sqrt(e.state.Norm2), e.state.Perp/e.state.Overlap
	e.strip = math.Sqrt2 / math.SqrtPi * reach / e.norm // ≥ erf(reach/√(2q))
	both := e.strip + e.slope*(1/math.Pi)               // tan θ ≥ θ
	lapse := lapseStep(until, e.d)
	if !(e.state.Overlap > 0 && both < worthSkipping) || lapse <= e.step {
		return nil
	}
	if both != e.both {
		e.both, e.hazard = both, -math.Log1p(-both)
	}
	e.action, e.next = renew, lapse
	if skip := e.exponential() / e.hazard; skip < maxSteps && int64(skip) < lapse-e.step {
		e.action, e.next = candidate, e.step+int64(skip)
	}
	return nil
}

// lapseStep returns a step before which every time is below until, despite rounding.
func lapseStep(until float64, d int) int64 {
	switch steps := until * float64(d) * (1 - 0x1p-50); {
	case steps > 2*maxSteps:
		return math.MaxInt64
	case steps > 0:
		return int64(steps)
	}
	return 0
}

// exponential is half a χ² of two degrees, which is faster than a logarithm.
func (e *event) exponential() float64 {
	x, y := e.source.Normal(), e.source.Normal()
	return (x*x + y*y) / 2
}

// examine takes the one step that was scheduled.
func (e *event) examine() error {
	e.events++
	e.next = e.step + 1
	if e.action == ordinaryStep {
		e.ordinary--
		if e.ordinary == 0 {
			e.action = renew
		}
		e.settled++
		field, across := e.source.Normal(), e.source.Normal()
		return e.learn(e.state.Overlap*field+e.state.Perp*across, field, field, across)
	}
	e.action = renew
	if e.source.Float64()*e.both < e.strip {
		return e.sampleStrip()
	}
	return e.sampleWedge()
}

// sampleStrip proposes a uniform margin, and keeps it with the chance exp(−u²/2).
// The margin is drawn first: as mλ + bn it would cancel to nothing at a small angle.
func (e *event) sampleStrip() error {
	margin := (2*e.source.Float64() - 1) * e.reach
	unit := 1 / e.norm
	u := margin * unit
	if x := e.source.Float64(); x > 1-u*u/2 && x > math.Exp(-u*u/2) {
		e.step++
		return nil
	}
	e.settled++
	v, cos, sin := e.source.Normal(), e.state.Overlap*unit, e.state.Perp*unit
	field := u*cos - v*sin
	return e.learn(margin, field, field, u*sin+v*cos)
}

// sampleWedge proposes an angle from the student's boundary with a uniform
// tangent s, and keeps it with the chance 1/(1 + s²), which makes it uniform.
// A point inside the strip belongs to sampleStrip, so it counts for nothing here.
func (e *event) sampleWedge() error {
	s := (2*e.source.Float64() - 1) * e.slope
	margin := e.norm * s * math.Sqrt(2*e.exponential()/(1+s*s))
	if math.Abs(margin) > e.reach && e.source.Float64()*(1+s*s) < 1 {
		e.settled++
		flip := e.problem.Noise.Flip
		e.mistakes += count(flip == 0 || e.source.Float64() >= flip)
		e.updateCounts()
		const rounding = 1 + 1e-9
		if math.Abs(margin) > e.reach*rounding && e.policy.Prob(e.state, margin) != 0 {
			return fail.Invalid("the policy can query the margin %.6g at t = %.6g, but its Reach promised %.6g",
				margin, e.state.T, e.reach)
		}
	}
	e.step++
	return nil
}
