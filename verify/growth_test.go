package verify_test

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/internal/num/stats"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/verify"
)

func TestGrowthOfNamesKnownCurves(t *testing.T) {
	const unresolved = verify.GrowthUnresolved
	nan := math.NaN()
	times := []float64{0, 1, 1e3, 2e6, 3e7, 1e9, 5e9, 1e10, 1e11, 1e12}
	for name, c := range map[string]struct {
		curve       func(t float64) float64
		kind        verify.GrowthKind
		coefficient float64
	}{
		"zero":         {func(float64) float64 { return 0 }, verify.GrowthBounded, nan},
		"slow plateau": {func(t float64) float64 { return 5 - math.Pow(1+t, -0.2) }, verify.GrowthBounded, nan},
		"logarithm": {func(t float64) float64 { return 40 + 0.8*math.Log1p(t) },
			verify.GrowthLogarithmic, 0.8},
		"offset power":      {func(t float64) float64 { return 1e6 + 2*math.Pow(t, 0.25) }, verify.GrowthPower, 2},
		"line":              {func(t float64) float64 { return 0.1*t + math.Log1p(t) }, verify.GrowthLinear, 0.1},
		"squared logarithm": {func(t float64) float64 { return math.Pow(math.Log1p(t), 2) }, unresolved, nan},
		"double logarithm":  {func(t float64) float64 { return math.Log1p(math.Log1p(t)) }, unresolved, nan},
		"late stall":        {func(t float64) float64 { return math.Log1p(t) + 1e-11*t }, unresolved, nan},
		"falling":           {func(t float64) float64 { return -t }, unresolved, nan},
	} {
		values := make([]float64, len(times))
		for i, t := range times {
			values[i] = c.curve(t)
		}
		g, err := verify.GrowthOf(times, values)
		matches := math.Abs(g.Coefficient/c.coefficient-1) < 1e-6 ||
			math.IsNaN(g.Coefficient) && math.IsNaN(c.coefficient)
		if err != nil || g.Kind != c.kind || !matches {
			t.Errorf("%s: got %v, %v; want %s with the coefficient %g", name, g, err, c.kind, c.coefficient)
		}
	}
}

func TestGrowthNeedsEnoughSoundPoints(t *testing.T) {
	if g, err := verify.GrowthOf([]float64{1, 10, 100}, []float64{1, 10, 100}); err != nil ||
		g.Kind != verify.GrowthUnresolved {
		t.Errorf("two decades: got %v, %v; want unresolved", g, err)
	}
	for _, c := range [][2][]float64{{{1, 2}, {1}}, {{2, 1}, {1, 2}}, {{1, 2}, {1, math.NaN()}}} {
		if _, err := verify.GrowthOf(c[0], c[1]); !errors.Is(err, model.ErrInvalid) {
			t.Errorf("GrowthOf(%v, %v): got %v, want bad input", c[0], c[1], err)
		}
	}
	if _, err := verify.FitGrowth([]float64{1, 2, 3}, [][]float64{{1, 2, 3}}); !errors.Is(err, model.ErrInvalid) {
		t.Errorf("one run: got %v, want bad input", err)
	}
}

// walks returns random walks around a trend. Their points are so correlated
// that an error taken from the residuals would be several times too small.
func walks(source *rng.Source, n int, trend func(t float64) float64) (times []float64, runs [][]float64) {
	for k := range 41 {
		times = append(times, math.Pow(10, 2+float64(k)/10))
	}
	for range n {
		var run []float64
		var noise float64
		for _, t := range times {
			noise += 0.05 * source.Normal()
			run = append(run, trend(t)+noise)
		}
		runs = append(runs, run)
	}
	return times, runs
}

func TestFitGrowthErrorsMatchTheScatterOfFits(t *testing.T) {
	const fits = 400
	var exponent, coefficient stats.Moments
	source := rng.New(1)
	for range fits {
		g, err := verify.FitGrowth(walks(source, 30, math.Log))
		if err != nil {
			t.Fatal(err)
		}
		exponent.Add(g.Exponent / g.ExponentSE)
		if g.Kind == verify.GrowthLogarithmic {
			coefficient.Add((g.Coefficient - 1) / g.CoefficientSE)
		}
	}
	if coefficient.N() < fits-5 {
		t.Errorf("%d of %d fits were logarithmic", coefficient.N(), fits)
	}
	for name, z := range map[string]stats.Moments{"exponent": exponent, "coefficient": coefficient} {
		if rms := z.RMS(0); !(math.Abs(rms-1) < 0.2) { // five standard errors
			t.Errorf("the %s is off by %.2f standard errors in the mean square, want 1", name, rms)
		}
	}
}

func TestFitGrowthTellsAPowerFromALogarithm(t *testing.T) {
	for kind, trend := range map[verify.GrowthKind]func(float64) float64{
		verify.GrowthPower:      func(t float64) float64 { return 100 + 3*math.Pow(t, 0.15) },
		verify.GrowthLinear:     func(t float64) float64 { return t },
		verify.GrowthBounded:    func(t float64) float64 { return -100 * math.Pow(t, -0.2) },
		verify.GrowthUnresolved: func(t float64) float64 { return 0.05 * math.Log(t) },
	} {
		if g, err := verify.FitGrowth(walks(rng.New(1), 30, trend)); err != nil || g.Kind != kind {
			t.Errorf("got %v, %v; want %s", g, err, kind)
		}
	}
}

// withExponents returns a curve over four decades, whose three local exponents are these.
func withExponents(offset float64, local ...float64) (times, values []float64) {
	rise := 1.0
	values = []float64{offset, offset + rise}
	for _, exponent := range local {
		rise *= math.Pow(10, exponent)
		values = append(values, values[len(values)-1]+rise)
	}
	return []float64{0.01, 0.1, 1, 10, 100}, values
}

func TestGrowthOfDrawsItsLines(t *testing.T) {
	for _, c := range []struct {
		offset float64
		local  []float64
		want   string
	}{
		{0, []float64{0, 0, 0}, "logarithmic, 0.4343 ln t"},
		{0, []float64{-0.005, -0.005, -0.005}, "unresolved: no law has settled"},
		{0, []float64{1e-4, 1e-4, 1e-4}, "unresolved"},
		{0, []float64{0.01, 0.002, 0.0004}, "logarithmic"},
		{0, []float64{0.003, 0.0025, 0.0021}, "unresolved"},
		{0, []float64{0.09, 0.09, 0.09}, "unresolved"},
		{0, []float64{-0.09, -0.09, -0.09}, "unresolved"},
		{0, []float64{0.11, 0.11, 0.11}, "a power"},
		{0, []float64{0.5, 0.5, 0.5}, "a power, 4.625 t^0.500"},
		{0, []float64{0.489, 0.495, 0.5}, "unresolved"},
		{0, []float64{1, 1, 1}, "linear, 11.11 t"},
		{0, []float64{0.995, 0.995, 0.995}, "a power"},
		{0, []float64{-0.11, -0.3, -0.291}, "bounded"},
		{0, []float64{-0.11, -0.3, -0.289}, "unresolved"},
		{0, []float64{-0.09, -0.3, -0.3}, "unresolved"},
		{0.9e9, []float64{0, 0, 0}, "logarithmic"}, // A rise of 1e-9 of the value is the ODE's noise.
		{1.1e9, []float64{0, 0, 0}, "bounded"},
		{-1.1e9, []float64{0, 0, 0}, "bounded"},
		{1.1e9, []float64{1, 1, -2}, "bounded"},
	} {
		if g, err := verify.GrowthOf(withExponents(c.offset, c.local...)); err != nil ||
			!strings.HasPrefix(g.String(), c.want) {
			t.Errorf("exponents %v on the offset %g: got %v, %v; want %s", c.local, c.offset, g, err, c.want)
		}
	}
	for want, c := range map[string][2][]float64{
		"does not rise": {{1, 10, 100, 1e3, 1e4}, {1, 1, 2, 3, 4}},
		"does not":      {{1, 10, 100, 1e3, 1e4}, {9, 8, 7, 6, 5}},
		"five times":    {{0, 10, 100, 1e3, 1e4}, {0, 1, 2, 3, 4}},
		"ten times":     {{1.0000000015, 10, 100, 1e3, 1e4}, {0, 1, 2, 3, 4}},
		"logarithmic":   {{1.0000000005, 10, 100, 1e3, 1e4}, {0, 1, 2, 3, 4}},
	} {
		if g, err := verify.GrowthOf(c[0], c[1]); err != nil || !strings.Contains(g.String(), want) {
			t.Errorf("%v: got %v, %v; want %s", c, g, err, want)
		}
	}
}

// Each of these curves has the three-point exponent of a law that it does not follow.
func TestFitGrowthNamesNoLawThatIsStillChanging(t *testing.T) {
	for name, trend := range map[string]func(float64) float64{
		"a logarithm that stalls late": func(t float64) float64 { return math.Log(t) + 1e-4*t },
		"a plateau and then a stall":   func(t float64) float64 { return -1e3/t + 1e-5*t },
		"a plateau with a faint stall": func(t float64) float64 { return -1e4/t + 1e-5*t },
		"a very small power":           func(t float64) float64 { return 1e4 * math.Pow(t, 0.005) },
	} {
		if g, err := verify.FitGrowth(walks(rng.New(1), 100, trend)); err != nil || g.Kind != verify.GrowthUnresolved {
			t.Errorf("%s: got %v, %v; want unresolved", name, g, err)
		}
	}
}

func TestFitGrowthNeedsANarrowInterval(t *testing.T) {
	times := []float64{0.01, 0.1, 1, 10, 100}
	// The exponents of two runs lie this far to each side of their middle, and that is the standard error.
	pair := func(middle, width float64) (runs [][]float64) {
		se := width / stats.Critical(1e-3, 2)
		for _, exponent := range []float64{middle - se, middle + se} {
			_, run := withExponents(0, exponent, exponent, exponent)
			runs = append(runs, run)
		}
		return runs
	}
	if g, err := verify.FitGrowth(times[:3], [][]float64{{0, 1, 2}, {0, 2, 4}}); err != nil ||
		g.Kind != verify.GrowthUnresolved || math.Abs(g.Exponent) > 1e-9 {
		t.Errorf("three times: got %+v, %v; want the exponent 0 and no law", g, err)
	}
	for want, runs := range map[string][][]float64{
		"logarithmic, 0.5":                 pair(0.04, 0.049),
		"unresolved: an exponent of 0.009": pair(0.009, 0.001),
		"unresolved: an exponent of 0.040": pair(0.04, 0.03),
		"unresolved: an exponent of 0.995": pair(0.995, 0.001),
		"unresolved: about 3 runs":         pair(0, 0.051),
		"unresolved: about 39 runs":        pair(0, 0.2),
		"a power, 4.625 t^0.500":           pair(0.5, 0.01),
		"linear, 11.11 t":                  pair(1, 0),
		"bounded":                          {{0, 1, 1, 1, 1}, {0, 2, 2, 2, 2}},
		"unresolved: the mean does not":    {{1, 1, 1, 1, 2}, {2, 2, 2, 2, 3}},
	} {
		if g, err := verify.FitGrowth(times, runs); err != nil || !strings.HasPrefix(g.String(), want) {
			t.Errorf("got %v, %v; want %s", g, err, want)
		}
	}
	for _, times := range [][]float64{{1, 2}, {0, 1, 2}, {1, 1, 2}, {1, 2, math.Inf(1)}} {
		run := make([]float64, len(times))
		if _, err := verify.FitGrowth(times, [][]float64{run, run}); !errors.Is(err, model.ErrInvalid) {
			t.Errorf("the times %v: got %v, want bad input", times, err)
		}
	}
}
