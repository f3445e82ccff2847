package numeric

import (
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/margincheck/margincheck/internal/proptest"
)

func TestMain(m *testing.M) { proptest.Main(m) }

func acrossScales(t *rapid.T, name string, lo, hi float64) float64 {
	return proptest.LogUniform(lo, hi).Draw(t, name)
}

func TestQuadratureIntegratesPowers(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		power, end := acrossScales(t, "power", 0.1, 40), acrossScales(t, "end", 1e-3, 1e3)
		got, err := Integral(func(x float64) float64 { return math.Pow(x, power) }, 1e-12, 0, end)
		if want := math.Pow(end, power+1) / (power + 1); err != nil || !(math.Abs(got/want-1) < 1e-11) {
			t.Fatalf("got %.15g, %v; want %.15g", got, err, want)
		}
	})
}

// The same function is computed with and without an absolute error of one rounding. Both declare one.
// The nodes must see the peak: one that they miss is like noise, and right only to the declared error.
func TestQuadratureAcceptsNoiseAndOnlyNoise(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size, rate := acrossScales(t, "size", 1e-25, 1e-5), acrossScales(t, "rate", 1, 50)
		var calls int
		q := Quadrature{Rounding: func(out []float64) bool { out[0] = 0x1p-50; return true }}
		for offset, tolerance := range []float64{1e-10 * size / rate, 0x1p-50} {
			var got [1]float64
			err := q.Integrate(got[:], func(x float64, out []float64) {
				calls++
				out[0] = (float64(offset) + size*math.Exp(-rate*x)) - float64(offset)
			}, []float64{0, 1}, 1e-10)
			want := -size * math.Expm1(-rate) / rate
			if err != nil || !(math.Abs(got[0]-want) <= tolerance) || calls > 3000 {
				t.Fatalf("offset %d: got %.15g, %v after %d calls; want %.15g", offset, got[0], err, calls, want)
			}
		}
	})
}
