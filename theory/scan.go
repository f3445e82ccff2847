package theory

import (
	"math"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/internal/margin"
)

// scanSpacing is the widest gap of the scan, in units of √q.
const scanSpacing = 0.02

const scanWarning = "the policy does not implement model.Edged, so its jumps were found by a scan, " +
	"which can miss a band narrower than 0.02·√q"

// edgesOf appends the edges that a policy declares, or else scans for them. Margins have about the size scale.
func edgesOf(dst []float64, policy model.Policy, s model.State, scale float64) []float64 {
	if edged, ok := policy.(model.Edged); ok {
		return edged.Edges(dst, s)
	}
	return scanPolicy(dst, policy, s, scale)
}

// scanPolicy appends the margins at which a policy without Edges jumps. Their root mean square is root.
func scanPolicy(dst []float64, policy model.Policy, s model.State, root float64) []float64 {
	for _, sign := range [...]float64{root, -root} {
		prob := func(omega float64) float64 { return policy.Prob(s, omega) }
		from := 1e-15
		atFrom := prob(sign * from)
		for from < margin.Farthest {
			to := from + min(from/2, scanSpacing)
			atTo := prob(sign * to)
			if _, edge, ok := numeric.Jump(prob, sign*from, sign*to, atFrom, atTo); ok {
				dst = append(dst, edge)
			} else if from < scanSpacing && math.Abs(atTo-atFrom) > 0.01*max(atFrom, atTo, 1e-12) {
				dst = append(dst, sign*to) // Smooth, but on a scale that the quadrature would not see.
			}
			from, atFrom = to, atTo
		}
	}
	return dst
}
