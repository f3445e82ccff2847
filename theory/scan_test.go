package theory

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/model"
)

func TestAScanCutsAtJumpsAndSteepStretchesAlone(t *testing.T) {
	cutsOf := func(prob func(size float64) float64) []float64 {
		return scanPolicy(nil, model.PolicyFunc(func(_ model.State, omega float64) float64 { return prob(math.Abs(omega)) }), model.State{}, 1)
	}
	if cuts := cutsOf(func(size float64) float64 { return math.Exp(-size/2) * numeric.Indicator(size < 0.5) }); !floats.EqualApprox(cuts, []float64{0.5, -0.5}, 1e-12) {
		t.Errorf("a gentle policy that ends at ±0.5 is cut at %g", cuts)
	}
	cuts := cutsOf(func(size float64) float64 { return math.Exp(-size / 1e-6) })
	if !slices.ContainsFunc(cuts, func(omega float64) bool { return 0.5e-6 < omega && omega < 2e-6 }) {
		t.Errorf("a policy on the scale 1e-6 is cut at %g", cuts)
	}
}
