package sim

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim/internal/kernel"
)

// The features that each way of stepping covers. A feature that is not listed is refused, or runs the plain way.
const (
	withSkips = model.Flips | model.VaryingRate | model.StatefulRule | model.Anisotropic // in the event engine
	inLanes   = model.Flips | model.Probit | model.VaryingRate | model.Decaying | model.StatefulRule |
		model.Anisotropic | model.SlowMemory
	byEvent     = withSkips | model.Probit | model.Decaying | model.SlowMemory
	simulated   = byEvent | model.Mixed | model.TwoLayer // by the vector and the reduced engine
	withNetwork = model.TwoLayer | model.Flips | model.VaryingRate | model.StatefulRule
)

func covers(features model.Feature, p model.Problem) bool { return p.Features()&^features == 0 }

// Limits on a request. Options.Force lifts only maxWork.
const (
	// maxWork is the limit on [Plan.Work]: a few hours of one core.
	maxWork = 1e12
	// maxVectorCells limits d times the workers. The vector engine needs 24 bytes for each.
	maxVectorCells = 2e8
	maxWorkers     = 4096
)

// ErrTooMuchWork is the [model.ErrInvalid] of a request past a limit on work,
// here or in package stream. Force, in their Options, lifts that limit.
var ErrTooMuchWork = fail.ErrTooMuchWork

// Rough costs. They are constants, so that a plan is the same on every machine.
const (
	secondsPerWork = 1e-8 // a step of the reduced engine, in a pack
	eventWork      = 8
	// leastSkippingHorizon is the time before which too few steps can be skipped to pay.
	leastSkippingHorizon = 200
)

// Plan says how a request would run.
type Plan struct {
	Engine Engine
	Kernel string
	// Work estimates the cost of all runs, in steps of the reduced engine.
	Work float64
	// The event engine expects Events in one run, and gives it up as stalled
	// after MaxEvents. Both are 0 for the other engines.
	Events    float64
	MaxEvents int64
}

// NewPlan checks a request and resolves its "auto" choices, without running it.
// To estimate the work of the event engine it may make a pilot run, on a fixed
// stream, which takes from a millisecond to a few tenths of a second.
func NewPlan(p model.Problem, o Options) (Plan, error) {
	if err := cmp.Or(p.Validate(), p.Only("the simulator", simulated), o.validate()); err != nil {
		return Plan{}, err
	}
	if o.engine() == Event && !covers(byEvent, p) {
		return Plan{}, fail.Param("engine", Event, "it does not cover %v; use auto", p.Features()&^byEvent)
	}
	if err := cmp.Or(fitsDimension(p, o.D), fitsMixture(p.Mixture, o), fitsNetwork(p, o)); err != nil {
		return Plan{}, err
	}
	plan := choosePlan(p, o)
	var err error
	if plan.Kernel, err = chooseKernel(p, o, plan.Engine); err != nil {
		return Plan{}, err
	}
	if plan.Engine == Vector && float64(o.D)*float64(workersFor(o)) > maxVectorCells {
		return Plan{}, fail.Param("d", o.D,
			"the vector engine holds at most %.0e coordinates over all workers; the reduced engine has no such limit",
			maxVectorCells)
	}
	if plan.Work > maxWork && !o.Force {
		return Plan{}, fail.TooMuchWork(refusal(p, o, plan))
	}
	return plan, nil
}

// fitsDimension reports a setting that needs a larger d.
func fitsDimension(p model.Problem, d int) error {
	if p.Decay >= float64(d) {
		return fail.Param("decay", p.Decay, "must be below d = %d, since a step scales the weights by 1 − decay/d", d)
	}
	_, err := roundGroupSizes(p.Spectrum, d)
	return err
}

func choosePlan(p model.Problem, o Options) Plan {
	steps := o.horizon() * float64(o.D)
	switch engine := o.engine(); {
	case p.Mixture != nil:
		return mixturePlan(p.Mixture, o)
	case p.Network != nil:
		return networkPlan(p.Network, o)
	case engine == Vector:
		const coordinatesPerStep = 4
		return Plan{Engine: Vector, Work: o.work(steps) * (1 + float64(o.D)/coordinatesPerStep)}
	case engine == Event:
		return eventPlan(p, o)
	case engine == Auto && o.horizon() >= leastSkippingHorizon:
		if plan := eventPlan(p, o); plan.Events*eventWork < steps {
			return plan
		}
	}
	return Plan{Engine: Reduced, Work: o.work(steps * stepWork(p))}
}

// stepWork estimates the cost of a step of the reduced engine, in steps of a built-in policy in lanes.
func stepWork(p model.Problem) float64 {
	const alone, byCall = 4, 1.5
	work := 1.0
	if p.Spectrum != nil {
		work += float64(len(p.Spectrum.Groups)) // Each costs about that at an update.
	}
	if !runsInLanes(p) {
		return work + alone
	}
	for _, part := range [...]any{p.Policy, p.Rule} {
		switch part.(type) {
		case model.Schedule, myopic:
		default:
			work += byCall * numeric.Indicator(formulaOf(part) == nil)
		}
	}
	return work
}

func runsInLanes(p model.Problem) bool { return p.Adaptive == nil && covers(inLanes, p) }

func eventPlan(p model.Problem, o Options) Plan {
	const leastCap, headroom = 4e6, 20
	events := expectedEvents(p, o.D, o.horizon())
	limit := cmp.Or(o.MaxEvents, int64(min(max(leastCap, headroom*events), maxSteps)))
	events = min(events, float64(limit))
	return Plan{Engine: Event, Work: o.work(events * eventWork), Events: events, MaxEvents: limit}
}

// work returns the work of all runs, given that of the steps of one.
func (o Options) work(perRun float64) float64 {
	const setUp, perOutput = 50, 20
	return float64(o.Runs) * (perRun + setUp + perOutput*float64(len(o.Times)))
}

// refusal blames the first setting that would fit the limit at an ordinary value.
func refusal(p model.Problem, o Options, plan Plan) error {
	const ordinaryRuns, ordinaryD = 100, 1000
	reason := fmt.Sprintf("this would take about %s of one core (%.1e steps of work, past the limit of %.0e)",
		duration(plan.Work*secondsPerWork), plan.Work, maxWork)
	if cmp.Or(o.Engine, Auto) != Auto {
		automatic := o
		automatic.Engine = Auto
		if other := choosePlan(p, automatic); other.Work <= maxWork {
			return fail.Param("engine", o.Engine, "%s; use the %s engine", reason, other.Engine)
		}
	}
	withFewerRuns := plan.Work * min(1, ordinaryRuns/float64(o.Runs))
	shrink := min(1, ordinaryD/float64(o.D))
	if plan.Engine == Vector {
		shrink *= shrink
	}
	switch {
	case withFewerRuns <= maxWork:
		return fail.Param("runs", o.Runs, "%s; ask for fewer", reason)
	case withFewerRuns*shrink <= maxWork:
		return fail.Param("d", o.D, "%s; ask for less", reason)
	}
	cause := "too many samples are queries or mistakes to skip them, as when learning stalls"
	if skippable(p) == nil || !o.gaussian() {
		cause = "no sample can be skipped here"
	}
	return fail.Param("horizon", o.horizon(), "%s, because %s; ask for less", reason, cause)
}

func duration(seconds float64) string {
	const hour, day, year = 3600, 24 * 3600, 365 * 24 * 3600
	switch {
	case seconds < 2*day:
		return fmt.Sprintf("%.0f hours", seconds/hour)
	case seconds < 2*year:
		return fmt.Sprintf("%.0f days", seconds/day)
	}
	return fmt.Sprintf("%.3g years", seconds/year)
}

func workersFor(o Options) int { return min(cmp.Or(o.Workers, runtime.GOMAXPROCS(0)), o.Runs) }

// Kernels lists the values of Options.Kernel that this build can run on this CPU, slowest first.
func Kernels() []string { return kernel.Available() }

// chooseKernel resolves Options.Kernel, where "auto" is the widest that passes its check. What has
// no vector code runs on the portable kernel, and the plan says so.
func chooseKernel(p model.Problem, o Options, engine Engine) (string, error) {
	available := kernel.Available()
	name := cmp.Or(o.Kernel, "auto")
	if name == "auto" {
		for _, candidate := range available {
			if kernel.Check(candidate) == nil {
				name = candidate
			}
		}
	}
	switch {
	case !slices.Contains(kernel.Names(), name):
		return "", fail.Param("kernel", name, "must be one of auto, %s", strings.Join(kernel.Names(), ", "))
	case !slices.Contains(available, name):
		return "", fail.Param("kernel", name, "this CPU or build lacks it; use auto, %s", strings.Join(available, ", "))
	case kernel.Check(name) != nil:
		return "", fail.Param("kernel", name, "%v; use auto", kernel.Check(name))
	case !o.gaussian(), engine == Event, p.Mixture != nil, p.Network != nil, engine == Vector && p.Spectrum != nil:
		return kernel.Portable, nil
	}
	return name, nil
}
