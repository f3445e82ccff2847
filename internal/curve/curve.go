// Package curve chooses the times at which a figure draws a problem.
package curve

import (
	"github.com/margincheck/margincheck/internal/num/timegrid"
	"github.com/margincheck/margincheck/model"
)

// Times returns the given increasing times, with enough others for a curve.
// A network gets fewer, since its test error takes an average at each.
func Times(p model.Problem, times []float64) []float64 {
	if p.Network != nil {
		return timegrid.Filled(times, 20)
	}
	return timegrid.Dense(times)
}
