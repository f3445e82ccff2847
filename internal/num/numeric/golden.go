package numeric

import "math"

// Probe is the value F of a function at X.
type Probe struct{ X, F float64 }

// GoldenSection narrows a bracket of a minimum of f, whose middle is its lowest
// probe, until done says so. It returns the lowest probe.
func GoldenSection(f func(float64) float64, left, middle, right Probe,
	done func(left, middle, right Probe) bool,
) Probe {
	for !done(left, middle, right) {
		near, far := &left, &right
		if middle.X-left.X > right.X-middle.X {
			near, far = far, near
		}
		x := middle.X + (2-math.Phi)*(far.X-middle.X)
		if trial := (Probe{x, f(x)}); trial.F < middle.F {
			*near, middle = middle, trial
		} else {
			*far = trial
		}
	}
	return middle
}
