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
	*learner
	bounded model.Bounded // nil if the policy has no known reach
	rest    rng.ChiSquare
	limit   int64 // on events
	events  int64 // candidates and ordinary steps so far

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
	e := &event{learner: l, rest: rng.NewChiSquare(l.d - 2), limit: limit}
	e.bounded, _ = l.problem.Policy.(model.Bounded)
	return e
}

func (e *event) start()   { e.events, e.next, e.action = 0, 0, renew }
func (e *event) measure() {}

func (e *event) advance(to int64) error {
	const stride = 1 << 16
	for range stride {
		if e.next >= to {
			e.step = to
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
	e.stamp()
	reach, until := e.bounded.Reach(e.state)
	if !(reach >= 0) || math.IsNaN(until) {
		return fail.Invalid("the policy's Reach at t = %.6g is %g until %g: it must be a margin of at least 0, and a time",
			e.state.T, reach, until)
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
		if e.ordinary--; e.ordinary == 0 {
			e.action = renew
		}
		field, across := e.source.Normal(), e.source.Normal()
		return e.learn(e.state.Overlap*field+e.state.Perp*across, field, across)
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
	v, cos, sin := e.source.Normal(), e.state.Overlap*unit, e.state.Perp*unit
	return e.learn(margin, u*cos-v*sin, u*sin+v*cos)
}

// sampleWedge proposes an angle from the student's boundary with a uniform
// tangent s, and keeps it with the chance 1/(1 + s²), which makes it uniform.
// A point inside the strip belongs to sampleStrip, so it counts for nothing here.
func (e *event) sampleWedge() error {
	s := (2*e.source.Float64() - 1) * e.slope
	margin := e.norm * s * math.Sqrt(2*e.exponential()/(1+s*s))
	if math.Abs(margin) > e.reach && e.source.Float64()*(1+s*s) < 1 {
		e.mistakes++
		e.stamp()
		const rounding = 1 + 1e-9
		if math.Abs(margin) > e.reach*rounding && e.policy.Prob(e.state, margin) != 0 {
			return fail.Invalid("the policy can query the margin %.6g at t = %.6g, but its Reach promised %.6g",
				margin, e.state.T, e.reach)
		}
	}
	e.step++
	return nil
}

// learn takes a step of the reduced chain.
func (e *event) learn(margin, field, across float64) error {
	c, err := e.decide(margin, field)
	if c != 0 {
		e.update(c, field, across, e.rest.Draw(&e.source))
	}
	return err
}
