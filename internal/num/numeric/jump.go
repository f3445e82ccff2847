package numeric

import "math"

// Jump looks for a jump of f between a and b, given its values there, and returns
// the adjacent floats on its two sides. It bisects towards the larger change: that
// across a jump stays as the interval shrinks, while that of a smooth function fades.
func Jump(f func(float64) float64, a, b, fa, fb float64) (before, after float64, found bool) {
	const rounding = 1e-12
	least := max(math.Abs(fb-fa)/8, rounding*math.Abs(fa))
	for math.Abs(fb-fa) > least {
		middle := (a + b) / 2
		if middle == a || middle == b {
			return a, b, true
		}
		if fm := f(middle); math.Abs(fm-fa) > math.Abs(fb-fm) {
			b, fb = middle, fm
		} else {
			a, fa = middle, fm
		}
	}
	return 0, 0, false
}
