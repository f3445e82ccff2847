package sim

import (
	"errors"
	"math"

	"github.com/margincheck/margincheck/model"
)

// pilot is a short run at a small dimension, on a fixed stream. The events of
// a run are d times a function of t, so it foretells the work at any d.
type pilot struct {
	d      int
	events int64
	unless float64 // It is left out if the pilot before it got past this time.
}

// The first pilot settles most requests. The next three outvote a chance stall,
// which is common at small d. The last sees a law that sets in late, but is too
// noisy to overrule one that saw far.
var pilots = []pilot{{64, 5e4, never}, {1024, 5e5, never}, {1024, 5e5, never}, {1024, 5e5, never}, {16, 3e6, 1e4}}

const never = math.MaxFloat64

// expectedEvents estimates the events of one run that does not stall by chance.
// It depends on the problem, d and the horizon alone.
func expectedEvents(p model.Problem, d int, horizon float64) float64 {
	const worthAnother = 20 // A pilot must be this much cheaper than the run.
	events := horizon * float64(d)
	if skippable(p) == nil || horizon == 0 {
		return events
	}
	var reached float64 // by the last pilot that gave an estimate
	for i, trial := range pilots {
		cheap := i > 0 && events < worthAnother*float64(trial.events)
		if cheap || reached >= min(horizon, trial.unless) {
			break
		}
		trial.d = min(trial.d, d)
		if counted, until, ok := trial.run(p, horizon, i); ok {
			events, reached = min(events, counted*float64(d)/float64(trial.d)), until
		}
	}
	return events
}

// run returns the events up to the horizon, and the time beyond which they are extrapolated.
// It is not ok for a policy that fails or panics: the real runs will report that.
func (trial pilot) run(p model.Problem, horizon float64, index int) (events, reached float64, ok bool) {
	defer func() { _ = recover() }()
	const seed = 0x70696c6f74
	if _, err := roundGroupSizes(p.Spectrum, trial.d); err != nil {
		return 0, 0, false
	}
	e := newEvent(newLearner(p, trial.d), trial.events)
	e.reset(seed, index)
	e.start()
	var counts []float64 // the events by t = 1, 2, 4, …
	for t := 1.0; ; t *= 2 {
		for to := stepsAt(min(t, horizon), trial.d); e.step < to; {
			err := e.advance(to)
			if errors.Is(err, errCapped) {
				return extrapolate(counts, horizon), e.time(), true
			}
			if err != nil {
				return 0, 0, false
			}
		}
		if t >= horizon {
			return float64(e.events), horizon, true
		}
		counts = append(counts, float64(e.events))
	}
}

// extrapolate carries the counts at t = 1, 2, 4, … on to the horizon, with the
// power of t that their last rises show: from 0, a logarithm, to 1. Every pilot
// can afford the five counts that this takes.
func extrapolate(counts []float64, horizon float64) float64 {
	last := len(counts) - 1
	late, early := counts[last]-counts[last-2], counts[last-2]-counts[last-4]
	power := min(max(math.Log((late+1)/(early+1))/math.Log(4), 1e-3), 1)
	remaining := horizon / math.Ldexp(1, last)
	return counts[last] + late*(math.Pow(remaining, power)-1)/(1-math.Pow(4, -power))
}
