package stats

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/internal/proptest"
)

func TestMain(m *testing.M) { proptest.Main(m) }

// Every statistical tolerance is a multiple of Critical, so it is checked
// against Student's density, which is cos^(n−2) of the angle atan(t/√(n−1)).
func TestCriticalLeavesAlphaInTheTails(t *testing.T) {
	for _, alpha := range []float64{0.05, 1e-4, 1e-7} {
		for n := 2; n < 1e7; n += 1 + n/4 {
			density := func(angle float64) float64 { return math.Pow(math.Cos(angle), float64(n-2)) }
			cut := math.Atan(Critical(alpha, n) / math.Sqrt(float64(n-1)))
			inside, _ := numeric.Integral(density, 1e-7, 0, cut)
			beyond, _ := numeric.Integral(density, 1e-7, cut, min(6*cut, math.Pi/2))
			if got := beyond / (inside + beyond); !(math.Abs(got/alpha-1) < 1e-3) {
				t.Errorf("Critical(%g, %d) = %g leaves %g", alpha, n, Critical(alpha, n), got)
			}
		}
	}
}

func TestMomentsMatchTwoPasses(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		source := rng.New(rapid.Uint64().Draw(t, "seed"))
		offset := proptest.LogUniform(1e-3, 1e6).Draw(t, "offset")
		sample := make([]float64, rapid.IntRange(3, 200).Draw(t, "n"))
		squares := make([]float64, len(sample))
		for i := range sample {
			sample[i] = offset + source.Exponential()
			squares[i] = (sample[i] - offset) * (sample[i] - offset)
		}
		m := Of(sample)
		meanSquare, sdSquare := stat.MeanStdDev(squares, nil)
		for name, pair := range map[string][2]float64{
			"mean":         {m.Mean(), stat.Mean(sample, nil)},
			"sd":           {m.SD(), stat.StdDev(sample, nil)},
			"se":           {m.SE(), stat.StdErr(stat.StdDev(sample, nil), float64(len(sample)))},
			"rms":          {m.RMS(offset), math.Sqrt(meanSquare)},
			"se of ln rms": {m.LogRMSError(offset), sdSquare / math.Sqrt(float64(len(sample))) / meanSquare / 2},
		} {
			if !(math.Abs(pair[0]/pair[1]-1) < 1e-7) { // The offset costs up to 1e6 roundings.
				t.Errorf("%s = %g, want %g", name, pair[0], pair[1])
			}
		}
	})
}

func TestCoefficient(t *testing.T) {
	x, se := []float64{1e-2, 1e-3, 1e-4, 1e-6}, []float64{4, 3, 2, 1}
	y := make([]float64, len(x))
	for i, v := range x {
		y[i] = 2 - 30*v + 500*v*v
	}
	for k, want := range []float64{2, -30, 500} {
		if got := Coefficient(x, y, se, 2, k).Value; !(math.Abs(got/want-1) < 1e-9) {
			t.Errorf("coefficient %d = %g, want %g", k, got, want)
		}
	}
	if got, want := Coefficient(x, y, se, 0, 0).SE, 1/math.Sqrt(1./16+1./9+1./4+1); !(math.Abs(got-want) < 1e-12) {
		t.Errorf("standard error of a weighted mean = %g, want %g", got, want)
	}
	if got := Coefficient(x[:2], y[:2], se[:2], 2, 0).Value; !math.IsNaN(got) {
		t.Errorf("a parabola through two points gave %g, want NaN", got)
	}
}

func TestKSDistance(t *testing.T) {
	if got := KSDistance([]float64{3, 1, 2, 2}, []float64{2, 4}); got != 0.5 {
		t.Errorf("distance = %g, want 0.5", got)
	}
	if got := KSDistance([]float64{1}, []float64{2}); got != 1 {
		t.Errorf("distance between two points = %g, want 1", got)
	}
	for _, bad := range [][]float64{nil, {1, math.NaN()}} {
		if a, b := KSDistance(bad, []float64{1}), KSDistance([]float64{1}, bad); !math.IsNaN(a) || !math.IsNaN(b) {
			t.Errorf("distances from %v = %g and %g, want NaN", bad, a, b)
		}
	}
}

func TestKnownValues(t *testing.T) {
	ones := []float64{1, 1, 1}
	for name, c := range map[string]struct{ got, want, tolerance float64 }{
		"Smirnov's 5% point, 1.358": {KSCritical(0.05, 100, 400), 1.358 * math.Sqrt(500./40000), 2e-5},
		// SciPy's t.isf, just past where Fisher's expansion takes over.
		"Student's 5% point":    {Critical(0.05, 501), 1.9647198375, 3e-8},
		"and one far out":       {Critical(2.5e-7, 501), 5.2297425658, 1e-5},
		"the mean of one value": {Of([]float64{7}).Mean(), 7, 0},
		// About the line 5 + 3x the residuals are 1, −2 and 1.
		"a misfit":              {Misfit([]float64{1, 2, 3}, []float64{9, 9, 15}, []float64{0.5, 0.5, 0.5}), 24, 1e-9},
		"a slope at negative x": {Coefficient([]float64{-3, -2, -1}, []float64{1, 3, 5}, ones, 1, 1).Value, 2, 1e-12},
	} {
		if !(math.Abs(c.got-c.want) <= c.tolerance) {
			t.Errorf("%s = %.12g, want %.12g", name, c.got, c.want)
		}
	}
}
