package numeric

import (
	"errors"
	"fmt"
	"math"
)

// ErrNoBracket is the error of a root search whose ends do not differ in sign.
var ErrNoBracket = errors.New("the ends do not bracket a root")

// Root finds x between a and b with f(x) = 0, to within tol or a few roundings
// of x, by Brent's method. f(a) and f(b) must not have the same sign.
func Root(f func(float64) float64, a, b, tol float64) (float64, error) {
	fa, fb := f(a), f(b)
	if !(fa <= 0 && fb >= 0 || fa >= 0 && fb <= 0) {
		return 0, fmt.Errorf("%w: f(%g) = %g and f(%g) = %g", ErrNoBracket, a, fa, b, fb)
	}
	// b is the best guess, c brackets the root with it, and a is the guess before b.
	c, fc := a, fa
	step, earlier := b-a, b-a
	for {
		if math.Abs(fc) < math.Abs(fb) {
			a, b, c = b, c, b
			fa, fb, fc = fb, fc, fb
		}
		least := 0x1p-51*math.Abs(b) + tol/2 + math.SmallestNonzeroFloat64
		half := (c - b) / 2
		if fb == 0 || math.Abs(half) <= least {
			return b, nil
		}
		guess := interpolationStep(a, b, c, fa, fb, fc)
		trusted := math.Abs(earlier) >= least && math.Abs(fa) > math.Abs(fb) &&
			guess/half > 0 && math.Abs(guess) < min(1.5*math.Abs(half)-least/2, math.Abs(earlier)/2)
		if trusted {
			earlier, step = step, guess
		} else {
			earlier, step = half, half
		}
		a, fa = b, fb
		b += math.Copysign(max(math.Abs(step), least), half)
		fb = f(b)
		if math.IsNaN(fb) {
			return 0, fmt.Errorf("root search: f(%g) is NaN", b)
		}
		if (fb > 0) == (fc > 0) {
			c, fc = a, fa
			step, earlier = b-a, b-a
		}
	}
}

// interpolationStep is the step from b to the root of the secant or, given
// three points, of the inverse parabola.
func interpolationStep(a, b, c, fa, fb, fc float64) float64 {
	s := fb / fa
	if a == c {
		return (c - b) * s / (s - 1)
	}
	q, r := fa/fc, fb/fc
	return -s * ((c-b)*q*(q-r) - (b-a)*(r-1)) / ((q - 1) * (r - 1) * (s - 1))
}
