package numeric_test

import (
	"math"
	"testing"

	"github.com/margincheck/margincheck/internal/num/numeric"
)

func TestSmoothPiecesFindsJumpsAndKinks(t *testing.T) {
	for at := 1e-3; at < 1e5; at *= 1.37 {
		for name, c := range map[string]struct {
			f         func(float64) float64
			tolerance float64 // relative
		}{
			"jump":            {func(x float64) float64 { return numeric.Indicator(x < -at) }, 0x1p-51},
			"jump on a slope": {func(x float64) float64 { return x/at + 0.01*numeric.Indicator(x < -at) }, 0x1p-51},
			"kink":            {func(x float64) float64 { return max(x+at, 0) }, 1e-7},
		} {
			cuts := numeric.SmoothPieces(nil, c.f, -1e-9, -1e6)
			if len(cuts) != 1 || math.Abs(cuts[0]+at) > c.tolerance*at {
				t.Errorf("a %s at %g gives the cuts %v", name, -at, cuts)
			}
		}
	}
}

func TestSmoothPiecesEnds(t *testing.T) {
	for name, c := range map[string]struct {
		f    func(float64) float64
		most int
	}{
		"a cubic": {func(x float64) float64 { return x*x*x - x }, 0},
		"NaN":     {func(float64) float64 { return math.NaN() }, 0},
		"a sine":  {math.Sin, 200},
	} {
		if cuts := numeric.SmoothPieces(nil, c.f, 1e-9, 1e6); len(cuts) > c.most {
			t.Errorf("%s has %d cuts", name, len(cuts))
		}
	}
}

func TestIntegralOverASliverWhereTheIntegrandCancels(t *testing.T) {
	const width = 1e-10
	got, err := numeric.Integral(func(x float64) float64 { return (1 - x) * (1 - x) }, 1e-10, 1-width, 1)
	if want := width * width * width / 3; err != nil || math.Abs(got-want) > 1e-5*want {
		t.Errorf("got %g and %v, want %g", got, err, want)
	}
}

func TestGoldenSection(t *testing.T) {
	f := func(x float64) float64 { return math.Abs(x - 0.3) }
	got := numeric.GoldenSection(f, numeric.Probe{X: 0}, numeric.Probe{X: 0.5, F: f(0.5)}, numeric.Probe{X: 9},
		func(left, _, right numeric.Probe) bool { return right.X-left.X < 1e-9 })
	if got.F != f(got.X) || got.F > 1e-9 {
		t.Errorf("got %+v, want the minimum at 0.3", got)
	}
}
