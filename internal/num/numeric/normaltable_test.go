package numeric

import (
	"math"
	"testing"
)

func TestRoughNormal(t *testing.T) {
	for x := -10.0; x < 10; x += 0.0013 {
		if pdf, tail := RoughNormal(x); !(math.Abs(pdf-NormalPDF(x)) <= 1e-9 && math.Abs(tail-NormalCDF(-x)) <= 1e-9) {
			t.Fatalf("at %g: %g and %g, want %g and %g", x, pdf, tail, NormalPDF(x), NormalCDF(-x))
		}
	}
}
