package verify

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/margincheck/margincheck/internal/num/ode"
	"github.com/margincheck/margincheck/model"
)

// This file finds, from a problem itself, the dimensions at which its runs cannot be extrapolated in 1/d.

const onSwitchNote = "the runs end on both sides of one of the policy's switches, " +
	"where their bias falls only as d^(-1/2); another horizon would settle it"

// snapshot holds the runs at one time: for each quantity, its samples in increasing order of d.
type snapshot map[model.Quantity][]Sample

// caveat says why a gap between the runs of a quantity and their limit would prove nothing, or returns "".
func (l *prediction) caveat(p model.Problem, limit model.Point, q model.Quantity, runs snapshot) string {
	judged := runs[q]
	for len(judged) > 2 && judged[0].D < minDim {
		judged = judged[1:]
	}
	d, i := judged[0].D, l.index(limit.T)
	scale, _ := scaleOf(p, q, limit)
	gap := math.Abs(judged[len(judged)-1].Runs.Mean()-limit.Get(q)) / cmp.Or(scale, math.Abs(limit.Get(q)))
	// A step multiplies q by (1 − γ/d)², which over time differs from the limit's factor by exp(−γ²t/d).
	decayDim := p.Decay * p.Decay * limit.T / largeBias
	decayIsPredicted := l.biases != nil && !math.IsNaN(l.biases[i].Norm2) // It is NaN past a switch.
	startDim, meansDim := leastDimForStart(p), leastDimForMeans(p)
	switch {
	case runs.onSwitch(p, limit, l.slid(limit.T)):
		return onSwitchNote
	case !decayIsPredicted && float64(d) < decayDim:
		return outsideRegime(d, "one step of the decay is not small", decayDim)
	case float64(d) < meansDim:
		return outsideRegime(d, "one update moves the margins of a component by more than their spread", meansDim)
	// A gap far beyond what a longer start would cause is still evidence.
	case l.fromLongerStart != nil && float64(d) < startDim && !(gap > 5*distance(p, limit, l.fromLongerStart[i])):
		return outsideRegime(d, "one update is longer than the student's start", startDim)
	}
	return ""
}

// distance returns the largest difference between two points, over the scales at the first.
func distance(p model.Problem, a, b model.Point) (largest float64) {
	for _, q := range model.Quantities() {
		if scale, _ := scaleOf(p, q, a); scale > 0 && !math.IsNaN(a.Get(q)) {
			largest = max(largest, math.Abs(a.Get(q)-b.Get(q))/scale)
		}
	}
	return largest
}

// firstStep describes the first update, which adds about step² · variance/d to q.
// The step is η times the gain at a margin of one standard deviation, of the sign that gives more.
func firstStep(p model.Problem) (step, variance float64) {
	variance = 1
	switch {
	case p.Mixture != nil:
		variance = stat.Mean(p.Mixture.Variances, nil)
	case p.Network != nil: // The update of Σ aₖWₖ has the factor Σ aₖ².
		variance = math.Pow(floats.Dot(p.Network.Readout, p.Network.Readout), 2)
	case p.Spectrum != nil:
		variance = 0
		for _, g := range p.Spectrum.Normalised() {
			variance += g.Share * g.Variance * g.Variance // q weighs each direction by its variance again.
		}
	}
	rule, margin := p.RuleAt(p.Start()), math.Sqrt(p.Start().Norm2)
	eta, _ := p.EtaAt(0) // The runs fail on a bad rate.
	return eta * max(math.Abs(rule.Gain(-margin)), math.Abs(rule.Gain(margin))), variance
}

// leastDimForStart returns the dimension below which a first update can be longer
// than the student itself, so that the runs skip the first part of the limit.
func leastDimForStart(p model.Problem) float64 {
	step, variance := firstStep(p)
	return step * step * variance / p.Start().Norm2
}

// leastDimForMeans returns the dimension below which a first update moves the margins of a
// mixture's component by more than their spread, if its mean is longer than its noise.
func leastDimForMeans(p model.Problem) (d float64) {
	if p.Mixture == nil {
		return 0
	}
	step, variance := firstStep(p)
	for _, mean := range p.Mixture.Means {
		d = max(d, step*floats.Dot(mean, mean)/math.Sqrt(max(p.Q0, step*step*variance)*variance))
	}
	return d
}

// solveFromLongerStart returns the limit from a start that is longer by one update at
// the least judged dimension, or nil if the start is longer than that update.
func (d Design) solveFromLongerStart(ctx context.Context, p model.Problem, times []float64) []model.Point {
	if d.Dims == nil {
		return nil
	}
	growth := leastDimForStart(p) / float64(max(slices.Min(d.Dims), minDim))
	if !(growth > 1) {
		return nil
	}
	p.Q0 *= 1 + growth
	if p.Network == nil { // A network has no one norm to change.
		if limit, err := d.limit(ctx, p, times); err == nil {
			return limit.Points
		}
	}
	return slices.Repeat([]model.Point{{Norm2: math.NaN()}}, len(times))
}

// mayJump returns the parts of a problem that can be [model.Timed] or [model.Switched].
func mayJump(p model.Problem) []any { return []any{p.Policy, p.Rule, p.Rate} }

// jumpsBefore reports whether the problem declares a jump on the way to a point.
func jumpsBefore(p model.Problem, end model.Point) bool {
	return switchesBetween(p, p.Start(), end.State()) || slices.ContainsFunc(mayJump(p), func(part any) bool {
		timed, ok := part.(model.Timed)
		return ok && timed.NextJump(0) < end.T
	})
}

// switchesBetween reports whether the problem declares a jump in the state between two points.
func switchesBetween(p model.Problem, a, b model.State) bool {
	return slices.ContainsFunc(mayJump(p), func(part any) bool {
		switched, ok := part.(model.Switched)
		return ok && !ode.SameSide(switched.Switches(nil, a), switched.Switches(nil, b))
	})
}

// onSwitch reports whether a switch lies within two standard deviations of the
// limit, as when a budget runs out at that very time. The expansion in 1/d does
// not hold there. It does hold where runs slide along a switch, and so stay within 1/d of it.
func (runs snapshot) onSwitch(p model.Problem, limit model.Point, slid bool) bool {
	for q, samples := range runs {
		first, last := samples[0], samples[len(samples)-1]
		sd := first.Runs.SD()
		if slid && last.Runs.SD() <= sd*math.Pow(float64(first.D)/float64(last.D), 0.75) {
			continue
		}
		if switchWithin(p, limit, q, 2*sd) {
			return true
		}
	}
	return false
}

// switchWithin reports whether moving one quantity of a point this far, either way, crosses a switch.
func switchWithin(p model.Problem, point model.Point, q model.Quantity, reach float64) bool {
	for _, shift := range []float64{reach, -reach} {
		moved := point
		moved.Set(q, point.Get(q)+shift)
		if (moved.Get(q) > 0 || q > model.Cost) && switchesBetween(p, point.State(), moved.State()) {
			return true
		}
	}
	return false
}
