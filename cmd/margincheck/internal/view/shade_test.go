package view

import (
	"math"
	"testing"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/chart"
)

func TestShadeCoversARing(t *testing.T) {
	var area float64
	for _, band := range (window{3, 2.5}).shade(chart.Series{}, func(x, y float64) bool { return 1 < x*x+y*y && x*x+y*y < 4 }) {
		for i := 1; i < len(band.X); i++ {
			area += (band.X[i] - band.X[i-1]) * (band.High[i] - band.Low[i] + band.High[i-1] - band.Low[i-1]) / 2
		}
	}
	// A column is 0.015 wide, and the error at a vertical tangent is of the order of that to the power 3/2.
	if !(math.Abs(area-3*math.Pi) < 0.01) {
		t.Errorf("the bands cover %g, want 3π", area)
	}
}
