package numeric

import (
	"math"
	"testing"
)

// The product is formed in the call, where arm64 may fuse it with the arithmetic of Finite.
func TestFiniteOfAProduct(t *testing.T) {
	for _, c := range []struct {
		a, b   float64
		finite bool
	}{
		{1e-8, 0.7, true},
		{-1, math.MaxFloat64, true},
		{-2, math.MaxFloat64, false},
		{0, math.Inf(1), false},
	} {
		if Finite(c.a*c.b) != c.finite {
			t.Errorf("Finite(%g × %g) is not %t", c.a, c.b, c.finite)
		}
	}
}
