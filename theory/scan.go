package theory

import (
	"fmt"
	"math"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/internal/margin"
)

// The scan of margins finds any band that holds the share scanMass of the samples, or is scanSpacing·√q wide.
const scanMass, scanSpacing = 1e-3, 0.02

// scanSteps is the least number of steps, even in ln(1 + t), for a problem that may jump at unknown times.
const scanSteps = 200

// scanGrid holds the values of |ω|/√q at which a policy is scanned. It is geometric near 0.
var scanGrid = func() (grid []float64) {
	for u := 1e-15; u < margin.Farthest; u += min(u/2, scanSpacing, scanMass/(2*numeric.NormalPDF(u))) {
		grid = append(grid, u)
	}
	return grid
}()

// edgesOf appends the edges that a policy declares, or else scans for them. Margins have about the size scale.
func edgesOf(dst []float64, policy model.Policy, s model.State, scale float64) []float64 {
	if edged, ok := policy.(model.Edged); ok {
		return edged.Edges(dst, s)
	}
	return scanPolicy(scanPolicy(dst, policy, s, scale), policy, s, -scale)
}

// scanPolicy appends the margins with the sign of scale at which a policy jumps, or is very steep.
func scanPolicy(dst []float64, policy model.Policy, s model.State, scale float64) []float64 {
	prob := func(omega float64) float64 { return policy.Prob(s, omega) }
	from, slope := scanGrid[0], 0.0
	atFrom := prob(scale * from)
	for _, to := range scanGrid[1:] {
		atTo := prob(scale * to)
		change := atTo - atFrom
		edge, found := 0.0, false
		if math.Abs(change-slope*(to-from)) > math.Abs(change)/16 { // A steady slope hides no jump.
			_, edge, found = numeric.Jump(prob, scale*from, scale*to, atFrom, atTo)
		}
		if found {
			dst, change = append(dst, edge), 0
		} else if from < scanSpacing && math.Abs(change) > 0.01*max(atFrom, atTo, 1e-12) {
			dst = append(dst, scale*to) // Smooth, but on a scale that the quadrature would not see.
		}
		from, atFrom, slope = to, atTo, change/(to-from)
	}
	return dst
}

// untimed returns the first part of a problem that reads the time and does not say when it jumps, or "".
func untimed(p model.Problem) string {
	timed := func(part any) bool {
		_, ok := part.(model.Timed)
		return ok
	}
	switch {
	case !timed(p.Policy):
		return "policy"
	case p.Features()&model.StatefulRule != 0 && !timed(p.Rule):
		return "rule"
	case p.Rate != nil && !timed(p.Rate):
		return "rate"
	}
	return ""
}

// longestStep returns the limit on a step as a share of 1 + t, or 0 if none is needed.
// A step looks at the policy at least once in each of its halves.
func longestStep(p model.Problem, horizon float64) float64 {
	if untimed(p) == "" {
		return 0
	}
	return math.Expm1(math.Log1p(horizon) / scanSteps)
}

// scanWarnings states the resolution of each scan that a problem needs.
func scanWarnings(p model.Problem, horizon float64) (warnings []string) {
	if _, ok := p.Policy.(model.Edged); !ok {
		warnings = append(warnings, fmt.Sprintf("the policy does not implement model.Edged, so its margins "+
			"were scanned: every band that holds %g%% of the samples was found", 100*scanMass))
	}
	if part := untimed(p); part != "" {
		warnings = append(warnings, fmt.Sprintf("the %s does not implement model.Timed, so it was scanned in "+
			"time: every window longer than %.2g·(1 + t) was found", part, longestStep(p, horizon)/2))
	}
	return warnings
}
