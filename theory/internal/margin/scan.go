package margin

import (
	"math"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/model"
)

// The scan of margins finds any band that holds the share ScanMass of the samples, or is scanSpacing·√q wide.
const ScanMass, scanSpacing = 1e-3, 0.02

// EdgeWork is the work of finding one edge, in evaluations of a policy.
const EdgeWork = 20

// scanGrid holds the values of |ω|/√q at which a policy is scanned. It is geometric near 0.
var scanGrid = func() (grid []float64) {
	for u := 1e-15; u < Farthest; u += min(u/2, scanSpacing, ScanMass/(2*numeric.NormalPDF(u))) {
		grid = append(grid, u)
	}
	return grid
}()

// Edges appends the edges that a policy declares, or else scans for them. Margins have about the size scale.
func Edges(dst []float64, policy model.Policy, s model.State, scale float64) []float64 {
	if edged, ok := policy.(model.Edged); ok {
		return edged.Edges(dst, s)
	}
	return scanPolicy(scanPolicy(dst, policy, s, scale), policy, s, -scale)
}

// scanPolicy appends the margins with the sign of scale at which a policy jumps, or is very steep.
func scanPolicy(dst []float64, policy model.Policy, s model.State, scale float64) []float64 {
	prob := func(omega float64) float64 { return policy.Prob(s, omega) }
	from := scanGrid[0]
	var slope, forecast float64 // on the last cell, and on this one if it changes by the same factor
	atFrom := prob(scale * from)
	for _, to := range scanGrid[1:] {
		atTo := prob(scale * to)
		change := atTo - atFrom
		edge, found := 0.0, false
		if math.Abs(change-forecast*(to-from)) > math.Abs(change)/16 { // A cell that goes as forecast hides no jump.
			_, edge, found = numeric.Jump(prob, scale*from, scale*to, atFrom, atTo)
		}
		if found {
			dst, change = append(dst, edge), 0
		} else if from < scanSpacing && math.Abs(change) > 0.01*max(atFrom, atTo, 1e-12) {
			dst = append(dst, scale*to) // Smooth, but on a scale that the quadrature would not see.
		}
		latest := change / (to - from)
		forecast = 0
		if slope != 0 {
			forecast = latest * (latest / slope)
		}
		from, atFrom, slope = to, atTo, latest
	}
	return dst
}
