package stats_test

import (
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/internal/num/stats"
	"github.com/margincheck/margincheck/internal/proptest"
)

func TestFitsRecoverALawWhateverItsOffset(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		draw := func(name string, lo, hi float64) float64 {
			return proptest.Uniform(lo, hi).Draw(t, name)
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

func TestRiseExponentOnUnevenTimes(t *testing.T) {
	for _, times := range [][]float64{{3, 4, 1e9}, {3, 1e9, 2e9}, {1, 10, 100}, {0.5, 2, 8}} {
		for _, alpha := range []float64{-0.1, 0, 0.01, 1, 7} {
			var y []float64
			for _, t := range times {
				y = append(y, math.Pow(t, alpha)+numeric.Indicator(alpha == 0)*math.Log(t))
			}
			if got := stats.RiseExponent(times, y); !(math.Abs(got-alpha) < 1e-9) {
				t.Errorf("at %v: got %g, want %g", times, got, alpha)
			}
		}
	}
}

func TestJackknifeLeavesOutOneRunAtATime(t *testing.T) {
	square := func(mean []float64) float64 { return mean[0] * mean[0] }
	// Without each run the squares are 9 and 1, or 16, 9 and 1.
	for want, runs := range map[stats.Estimate][][]float64{{4, 4}: {{1}, {3}}, {64. / 9, 26. / 3}: {{0}, {2}, {6}}} {
		if got := stats.Jackknife(runs, square); !(math.Abs(got.Value-want.Value)+math.Abs(got.SE-want.SE) < 1e-12) {
			t.Errorf("%v: got %v, want %v", runs, got, want)
		}
	}
	if got := stats.Jackknife([][]float64{{2}}, square); got.Value != 4 || !math.IsNaN(got.SE) {
		t.Errorf("one run: got %v", got)
	}
}
