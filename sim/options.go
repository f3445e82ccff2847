package sim

import (
	"cmp"
	"math"
	"slices"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/model"
)

// Engine names a way to simulate.
type Engine string

// The engines. The empty name means [Auto].
const (
	// Auto picks the fastest engine that suits the problem.
	Auto Engine = "auto"
	// Vector keeps d-dimensional vectors and assumes nothing. A step costs O(d).
	Vector Engine = "vector"
	// Reduced keeps the two numbers that rotational symmetry leaves. A step costs O(1).
	Reduced Engine = "reduced"
	// Event is Reduced without the samples that are neither queries nor mistakes.
	// It skips them if the policy is [model.Bounded], and else takes every step.
	Event Engine = "event"
)

// Inputs names the law of each coordinate of a sample. All have mean 0 and variance 1.
type Inputs string

// The laws of the inputs. The empty name means [Gaussian]; the others need [Vector].
const (
	Gaussian Inputs = "gaussian"
	Sign     Inputs = "sign"    // ±1
	Uniform  Inputs = "uniform" // on (−√3, √3)
)

// Options describes an ensemble. D, Runs and Times are required.
type Options struct {
	D     int       // dimension, at least 2
	Runs  int       // at least 1
	Times []float64 // output times; the state at T is the state after round(T·D) steps
	Seed  uint64

	Engine  Engine
	Kernel  string // "auto" (or empty), "portable", or the name of an instruction set
	Inputs  Inputs
	Workers int  // goroutines; 0 means one for each core
	Force   bool // go past the limit on work

	// A run stalls if its error stops falling, so that its mistakes never thin
	// out. The event engine gives it up after MaxEvents events, where 0 means 20
	// times the expected number and at least 4e6. Setting it selects that engine.
	MaxEvents int64
	// A stalled run is a [model.ErrNoAnswer], unless AllowStalls is set. Its
	// later quantities are then NaN, and [Summary] counts it.
	AllowStalls bool

	// Progress, if set, receives the fraction of the work done. Calls do not overlap.
	Progress func(fraction float64)
}

// maxSteps keeps step counts inside an int64.
const maxSteps = 4e18

func (o Options) validate() error {
	switch {
	case o.D < 2:
		return fail.Param("d", o.D, "must be at least 2")
	case o.Runs < 1:
		return fail.Param("runs", o.Runs, "must be at least 1")
	case o.Workers < 0 || o.Workers > maxWorkers:
		return fail.Param("workers", o.Workers, "must be from 1 to %d, or 0 for all cores", maxWorkers)
	}
	if inputs := cmp.Or(o.Inputs, Gaussian); inputs != Gaussian && inputs != Sign && inputs != Uniform {
		return fail.Param("inputs", o.Inputs, "must be gaussian, sign or uniform")
	}
	if err := cmp.Or(o.validateEngine(), model.ValidateTimes(o.Times)); err != nil {
		return err
	}
	if steps := o.horizon() * float64(o.D); steps > maxSteps {
		const reason = "a run at d = %d to t = %g has %.3g samples, and the limit is %.0e"
		if o.horizon() > float64(o.D) {
			return fail.Param("horizon", o.horizon(), reason, o.D, o.horizon(), steps, maxSteps)
		}
		return fail.Param("d", o.D, reason, o.D, o.horizon(), steps, maxSteps)
	}
	return nil
}

func (o Options) validateEngine() error {
	engine := cmp.Or(o.Engine, Auto)
	switch {
	case !slices.Contains([]Engine{Auto, Vector, Reduced, Event}, engine):
		return fail.Param("engine", o.Engine, "must be auto, vector, reduced or event")
	case (engine == Reduced || engine == Event) && !o.gaussian():
		return fail.Param("engine", o.Engine, "needs Gaussian inputs; use vector for %s inputs", o.Inputs)
	case o.MaxEvents < 0:
		return fail.Param("max-events", o.MaxEvents, "must be at least 1, or 0 for the default")
	case o.MaxEvents > 0 && (engine == Vector || engine == Reduced || !o.gaussian()):
		return fail.Param("max-events", o.MaxEvents, "only the event engine has events")
	}
	return nil
}

// engine returns the one that the options ask for or imply, or else [Auto].
func (o Options) engine() Engine {
	switch {
	case !o.gaussian():
		return Vector
	case o.MaxEvents > 0:
		return Event
	}
	return cmp.Or(o.Engine, Auto)
}

func (o Options) gaussian() bool { return cmp.Or(o.Inputs, Gaussian) == Gaussian }

func (o Options) horizon() float64 { return o.Times[len(o.Times)-1] }

// stepsAt returns the number of steps taken by time t.
func stepsAt(t float64, d int) int64 { return int64(math.Round(t * float64(d))) }
