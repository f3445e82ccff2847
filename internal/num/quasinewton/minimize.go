// Package quasinewton minimises a smooth function on the unit box [0, 1]ⁿ.
//
// It is a two-metric projected method (Bertsekas 1982): variables that press on
// a bound take a gradient step, and the rest a limited-memory BFGS step.
//
// gonum's L-BFGS takes no bounds, and a change of variables cannot reach one, where
// many optima lie. The usual L-BFGS-B is Fortran, which would need cgo.
package quasinewton

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/margincheck/margincheck/internal/num/numeric"
)

// Func returns the value at x and sets the gradient. A value of NaN or +Inf
// marks a point to stay away from, while an error ends the search.
type Func func(x, gradient []float64) (float64, error)

// Settings tune a search.
type Settings struct {
	// Tolerance ends the search once three steps together gain less than this.
	Tolerance float64
	// MaxSteps ends it in any case.
	MaxSteps int
	// Restarts is how often a search that has ended may start again, with a fresh model of the
	// curvature. It does so until a whole descent gains less than ten times the tolerance.
	Restarts int
	// Metric, if set, returns numbers in proportion to the inverse curvature in each variable,
	// at the point last evaluated. Each descent asks for them at its start.
	Metric func() []float64
}

// Stop is the reason that a search ended.
type Stop int

// The reasons.
const (
	Converged Stop = iota // the projected gradient vanishes, or steps gain less than the tolerance
	Stalled               // no step lowers the value, though the gradient promises a gain
	StepLimit
)

// Result is the best point found.
type Result struct {
	X     []float64
	Value float64
	Stop  Stop

	gain float64 // of the last descent
}

type point struct {
	x, gradient []float64
	value       float64
}

func evaluate(f Func, x []float64) (p point, err error) {
	p = point{x: x, gradient: make([]float64, len(x))}
	p.value, err = f(x, p.gradient)
	if err != nil || !numeric.Finite(p.value+floats.Sum(p.gradient)) {
		p.value = math.Inf(1)
	}
	return p, err
}

// Minimize descends from start. With an error from f it still returns the best point so far.
func Minimize(f Func, start []float64, s Settings) (Result, error) {
	result, err := descend(f, start, s)
	if s.Restarts == 0 {
		return result, err
	}
	for restarts := 0; err == nil && result.gain >= 10*s.Tolerance; restarts++ {
		if restarts == s.Restarts {
			result.Stop = StepLimit
			return result, nil
		}
		result, err = descend(f, result.X, s)
	}
	if result.Stop == StepLimit { // Its steps gained nothing.
		result.Stop = Converged
	}
	return result, err
}

func descend(f Func, start []float64, s Settings) (Result, error) {
	const window = 3
	at, err := evaluate(f, project(start, make([]float64, len(start)), 0))
	values := []float64{at.value}
	done := func(stop Stop) (Result, error) {
		return Result{at.x, at.value, stop, values[0] - at.value}, err
	}
	if math.IsInf(at.value, 1) {
		return done(Stalled)
	}
	curvature := memory{metric: slices.Repeat([]float64{1}, len(start))}
	if s.Metric != nil {
		curvature.metric = s.Metric()
	}
	for len(values) <= s.MaxSteps {
		var next point
		var promise float64
		next, promise, err = searchLine(f, at, curvature.direction(at), s.Tolerance)
		switch {
		case next.value < at.value:
			curvature.add(at, next)
			at = next
			values = append(values, at.value)
		case err == nil && len(curvature.pairs) > 0:
			curvature.pairs = nil // The model misled, so try the gradient alone.
			continue
		case promise > 100*s.Tolerance:
			return done(Stalled)
		default:
			return done(Converged)
		}
		if err != nil {
			return done(Stalled)
		}
		if n := len(values) - 1; n >= window && values[n-window]-at.value < s.Tolerance {
			return done(Converged)
		}
	}
	return done(StepLimit)
}

// project returns x + step·direction, moved into the box.
func project(x, direction []float64, step float64) []float64 {
	moved := make([]float64, len(x))
	for i := range x {
		moved[i] = min(max(x[i]+step*direction[i], 0), 1)
	}
	return moved
}

// change is the first-order change of the value from one point to another.
func change(gradient, from, to []float64) (sum float64) {
	for i, g := range gradient {
		sum += g * (to[i] - from[i])
	}
	return sum
}

// searchLine looks for enough decrease along the projected ray, and returns the
// starting point if there is none. The promise is then the most that a parabola
// through one of its shorter trials would have gained.
func searchLine(f Func, at point, direction []float64, tolerance float64) (_ point, promise float64, _ error) {
	const enough, trials = 1e-4, 30
	step := 1.0
	for trial := range trials {
		x := project(at.x, direction, step)
		linear := -change(at.gradient, at.x, x)
		if linear < 0 { // The projection bent the step uphill.
			step /= 4
			continue
		}
		if linear <= tolerance/100 {
			break
		}
		next, err := evaluate(f, x)
		if err != nil {
			return at, promise, err
		}
		if next.value <= at.value-enough*linear {
			if trial == 0 {
				next, err = lengthen(f, at, next, direction)
			}
			return next, promise, err
		}
		vertex := linear / (2 * (next.value - at.value + linear))
		if trial >= 2 {
			promise = max(promise, vertex*linear/2)
		}
		step *= min(max(vertex, 0.1), 0.5)
	}
	return at, promise, nil
}

// lengthen extends a full step for as long as the slope at its end stays steep.
func lengthen(f Func, at, best point, direction []float64) (point, error) {
	const steep, factor = 0.9, 4.0
	for step := factor; change(best.gradient, at.x, best.x) < steep*change(at.gradient, at.x, best.x); step *= factor {
		x := project(at.x, direction, step)
		if slices.Equal(x, best.x) {
			break
		}
		next, err := evaluate(f, x)
		if !(next.value < best.value) {
			return best, err
		}
		best = next
	}
	return best, nil
}
