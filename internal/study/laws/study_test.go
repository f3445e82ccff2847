package laws_test

import (
	"math"
	"testing"

	"github.com/margincheck/margincheck/internal/num/stats"
	"github.com/margincheck/margincheck/internal/study/laws"
)

// The claims under laws/ test the three sides against each other. This tests the fits in d.
func TestFitsInTheDimension(t *testing.T) {
	study := laws.Study{Ensembles: []laws.Ensemble{{Size: laws.Size{D: 10, Runs: 2}}, {Size: laws.Size{D: 40, Runs: 2}}}}
	row := func(bias func(d float64) float64) laws.Row {
		r := laws.Row{Window: 3}
		for _, d := range []float64{10, 40} {
			r.ByDim = append(r.ByDim, stats.Of([]float64{3 + bias(d) - 1/math.Sqrt(d), 3 + bias(d) + 1/math.Sqrt(d)}))
		}
		return r
	}
	got, curvature := study.Extrapolated(row(func(d float64) float64 { return 5/d + 7/(d*d) }))
	if gap := math.Abs(got.Value - 3); !(math.Abs(gap-7*curvature) < 1e-12 && math.Abs(curvature-1.0/400) < 1e-12) {
		t.Errorf("extrapolated to %g, with the curvature %g; want 3 − 7/400", got.Value, curvature)
	}
	if slope := study.Concentration(row(func(float64) float64 { return 0 })); !(math.Abs(slope.Value+0.5) < 1e-12) {
		t.Errorf("the slope is %g, want −½", slope.Value)
	}
}
