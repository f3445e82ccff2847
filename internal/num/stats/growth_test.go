package stats_test

import (
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/margincheck/margincheck/internal/num/stats"
	"github.com/margincheck/margincheck/internal/proptest"
)

func TestFitsRecoverALawWhateverItsOffset(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		draw := func(name string, lo, hi float64) float64 {
			return proptest.Spread(rapid.Uint64().Draw(t, name), lo, hi)
		}
		alpha, offset, coefficient := draw("alpha", -1, 1), draw("offset", -5, 5), draw("coefficient", 0.1, 5)
		shape := func(t float64) float64 { return math.Pow(t, alpha) }
		if rapid.Bool().Draw(t, "logarithm") {
			alpha, shape = 0, math.Log
		}
		times, y := []float64{1, draw("middle", 2, 50), 100}, []float64{}
		for _, t := range times {
			y = append(y, offset+coefficient*shape(t))
		}
		if got := stats.RiseExponent(times, y); !(math.Abs(got-alpha) < 1e-8) {
			t.Fatalf("the exponent is %g, want %g", got, alpha)
		}
		if got := stats.GrowthCoefficient(times, y, alpha); !(math.Abs(got-coefficient) < 1e-8) {
			t.Fatalf("the coefficient is %g, want %g", got, coefficient)
		}
	})
}

func TestJackknifeOfAMeanIsItsStandardError(t *testing.T) {
	got := stats.Jackknife([][]float64{{1}, {2}, {4}, {9}}, func(mean []float64) float64 { return mean[0] })
	if want := stats.Of([]float64{1, 2, 4, 9}); !(math.Abs(got.Value-want.Mean())+math.Abs(got.SE-want.SE()) < 1e-12) {
		t.Errorf("got %+v, want %g ± %g", got, want.Mean(), want.SE())
	}
}
