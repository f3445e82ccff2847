package view

import (
	"math"
	"testing"
)

func TestRegionCoversARing(t *testing.T) {
	var area float64
	for _, b := range region(3, 2.5, func(x, y float64) bool { return 1 < x*x+y*y && x*x+y*y < 4 }) {
		area += (b.Right - b.Left) * (b.Top - b.Bottom)
	}
	// A cell is 0.015 wide, and the error at a vertical tangent is of the order of that to the power 3/2.
	if !(math.Abs(area-3*math.Pi) < 0.01) {
		t.Errorf("the boxes cover %g, want 3π", area)
	}
}
