package kernel

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/margincheck/margincheck/internal/num/numeric"
)

// limit is in standard errors. A sound generator passes the 1,600 or so
// comparisons here on all but about 1 seed in 10,000.
const limit = 6

// generator returns the next variates of a run, in a slice that it reuses.
type generator func() []float64

// eachGenerator runs a test on the single- and double-precision generators of every kernel.
func eachGenerator(t *testing.T, test func(t *testing.T, start func(run uint64) generator)) {
	const d = 256
	for _, name := range Available() {
		t.Run(name+"/double", func(t *testing.T) {
			test(t, func(run uint64) generator {
				stream, x := newSampler(name, 1, run).stream, make([]float64, d)
				return func() []float64 { stream.Fill(x); return x }
			})
		})
		if name == Portable {
			continue
		}
		t.Run(name+"/single", func(t *testing.T) {
			test(t, func(run uint64) generator {
				s := newSampler(name, d, run)
				return func() []float64 { clear(s.Student); s.Draw(); s.Learn(1); return s.Student }
			})
		})
	}
}

func requireWithin(t *testing.T, what string, index int, got, want, variance float64) {
	if z := (got - want) / math.Sqrt(variance); !(math.Abs(z) < limit) {
		t.Errorf("%s %d: got %g, want %g, which is %.1f standard errors away", what, index, got, want, z)
	}
}

// requireFit is Pearson's test, in both tails, of counts in bins of known probability.
func requireFit(t *testing.T, counts []float64, probability func(bin int) float64) {
	n, statistic := floats.Sum(counts), 0.0
	for bin, got := range counts {
		want := n * probability(bin)
		statistic += (got - want) * (got - want) / want
	}
	p := distuv.ChiSquared{K: float64(len(counts) - 1)}.CDF(statistic)
	if !(1e-6 < p && p < 1-1e-6) {
		t.Errorf("χ² = %.1f on %d bins", statistic, len(counts))
	}
}

func TestMomentsTailsAndFit(t *testing.T) {
	eachGenerator(t, func(t *testing.T, start func(uint64) generator) {
		// Bins of width 1/64 on (−4, 4), and one for each tail.
		const n, perUnit, bins = 1 << 25, 64, 8*64 + 2
		edge := func(bin int) float64 { return float64(bin-1)/perUnit - 4 }
		var m1, m2, m3, m4, m6 float64
		var counts [bins]float64
		var beyond [4]float64 // 4, 4¼, 4½ and 4¾
		next := start(0)
		for done := 0; done < n; done += 256 {
			for _, x := range next() {
				x2 := x * x
				m1, m2, m3, m4, m6 = m1+x, m2+x2, m3+x2*x, m4+x2*x2, m6+x2*x2*x2
				counts[min(max(int((x+4)*perUnit+1), 0), bins-1)]++
				for k := 0; x2 > 16 && k < len(beyond) && math.Abs(x) > 4+float64(k)/4; k++ {
					beyond[k]++
				}
			}
		}
		requireWithin(t, "moment", 1, m1/n, 0, 1.0/n)
		requireWithin(t, "moment", 2, m2/n, 1, 2.0/n)
		requireWithin(t, "moment", 3, m3/n, 0, 15.0/n)
		requireWithin(t, "moment", 4, m4/n, 3, 96.0/n)
		requireWithin(t, "moment", 6, m6/n, 15, 10170.0/n)
		for k, got := range beyond {
			want := 2 * n * numeric.NormalCDF(-4-float64(k)/4)
			requireWithin(t, "tail", k, got, want, want)
		}
		requireFit(t, counts[:], func(bin int) float64 {
			if bin == 0 || bin == bins-1 {
				return numeric.NormalCDF(-4)
			}
			return numeric.NormalCDF(edge(bin+1)) - numeric.NormalCDF(edge(bin))
		})
	})
}

// Variates that share a radius or a generator would show first in their squares.
func requireUncorrelated(t *testing.T, lags int, pair func() (x, y []float64)) {
	const rounds = 400
	for lag := range lags {
		var n, plain, squares float64
		for range rounds {
			x, y := pair()
			for i := range len(x) - lag {
				a, b := x[i], y[i+lag]
				n, plain, squares = n+1, plain+a*b, squares+(a*a-1)*(b*b-1)
			}
		}
		requireWithin(t, "correlation at lag", lag, plain/n, 0, 1/n)
		requireWithin(t, "correlation of squares at lag", lag, squares/n, 0, 4/n)
	}
}

func TestLanesAreUncorrelated(t *testing.T) {
	eachGenerator(t, func(t *testing.T, start func(uint64) generator) {
		next := start(0)
		requireUncorrelated(t, 136, func() (x, y []float64) {
			x = next()
			return x[:len(x)-1], x[1:]
		})
	})
}

func TestRunsAreUncorrelated(t *testing.T) {
	eachGenerator(t, func(t *testing.T, start func(uint64) generator) {
		var run uint64
		requireUncorrelated(t, 17, func() (x, y []float64) {
			run += 2
			return start(run)(), start(run + 1)()
		})
	})
}

// On a grid as coarse as float32, the margin would favour some parts of a cell.
func TestMarginHasNoGrain(t *testing.T) {
	eachVector(t, func(t *testing.T, name string) {
		for _, d := range []int{2, SingleFrom} {
			s := newSampler(name, d, 0)
			s.stream.source.FillNormal(s.Student)
			for _, cell := range []float64{0x1p-16, 0x1p-24, 0x1p-32, 0x1p-40} {
				var counts [64]float64
				for range 100_000 {
					margin, _ := s.Draw()
					_, part := math.Modf(math.Abs(margin) / cell)
					counts[int(part*64)]++
				}
				requireFit(t, counts[:], func(int) float64 { return 1.0 / 64 })
			}
		}
	})
}
