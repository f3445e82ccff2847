package theory

import (
	"math"

	"github.com/margincheck/margincheck/model"
)

// scanSpacing is the widest gap of the scan, in units of √q.
const scanSpacing = 0.02

const scanWarning = "the policy does not implement model.Edged, so its jumps were found by a scan, " +
	"which can miss a band narrower than 0.02·√q"

// scanPolicy appends the margins at which a policy without Edges jumps.
func scanPolicy(dst []float64, policy model.Policy, s model.State) []float64 {
	root := math.Sqrt(s.Norm2)
	for _, sign := range [...]float64{root, -root} {
		prob := func(omega float64) float64 { return policy.Prob(s, omega) }
		from := 1e-15
		atFrom := prob(sign * from)
		for from < farthest {
			to := from + min(from/2, scanSpacing)
			atTo := prob(sign * to)
			if edge, ok := findJump(prob, sign*from, sign*to, atFrom, atTo); ok {
				dst = append(dst, edge)
			} else if from < scanSpacing && math.Abs(atTo-atFrom) > 0.01*max(atFrom, atTo, 1e-12) {
				dst = append(dst, sign*to) // Smooth, but on a scale that the quadrature would not see.
			}
			from, atFrom = to, atTo
		}
	}
	return dst
}

// gainJumps returns the margins other than 0 at which a rule's gain jumps.
func gainJumps(rule model.Rule) (edges []float64) {
	switch rule.(type) {
	case model.Adatron, model.Perceptron, model.Hebb, model.Logistic:
		return nil
	}
	const ratio = 1.05
	for _, sign := range [...]float64{1, -1} {
		for h := sign * 1e-9; math.Abs(h) < 1e6; h *= ratio {
			if edge, ok := findJump(rule.Gain, h, h*ratio, rule.Gain(h), rule.Gain(h*ratio)); ok {
				edges = append(edges, edge)
			}
		}
	}
	return edges
}

// findJump bisects towards the larger change of f. The change across a jump
// stays as the interval shrinks, while that of a smooth function fades.
func findJump(f func(float64) float64, a, b, fa, fb float64) (float64, bool) {
	const rounding = 1e-12
	least := max(math.Abs(fb-fa)/8, rounding*math.Abs(fa))
	for math.Abs(fb-fa) > least {
		middle := (a + b) / 2
		if middle == a || middle == b {
			return b, true
		}
		if fm := f(middle); math.Abs(fm-fa) > math.Abs(fb-fm) {
			b, fb = middle, fm
		} else {
			a, fa = middle, fm
		}
	}
	return 0, false
}
