package rng

import (
	"math"
	"math/bits"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/margincheck/margincheck/internal/num/numeric"
)

// alpha is the chance that one of these tests rejects a correct generator.
const alpha = 1e-6

// The first outputs from the state (1, 2, 3, 4), as the authors' C code gives them.
func TestXoshiroReferenceOutput(t *testing.T) {
	s := Source{1, 2, 3, 4}
	for i, want := range []uint64{41943041, 58720359, 3588806011781223, 3591011842654386, 9228616714210784205} {
		if got := s.Uint64(); got != want {
			t.Fatalf("output %d = %d, want %d", i, got, want)
		}
	}
}

func TestZigguratCloses(t *testing.T) {
	if top := heights[layers]; math.Abs(top-1) > 1e-11 {
		t.Errorf("the top layer ends at height %.15f, want 1", top)
	}
}

func TestFillNormalMatchesNormal(t *testing.T) {
	a, b := New(1), New(1)
	for size := range 300 {
		block := make([]float64, size)
		a.FillNormal(block)
		for i, got := range block {
			if want := b.Normal(); got != want {
				t.Fatalf("block of %d, variate %d = %g, want %g", size, i, got, want)
			}
		}
	}
}

// requireFit runs Pearson's test on the cells between the edges, and beyond them.
func requireFit(t *testing.T, n int, draw func() float64, cdf func(float64) float64, edges []float64) {
	t.Helper()
	observed, expected := make([]float64, len(edges)+1), make([]float64, len(edges)+1)
	for range n {
		cell, _ := slices.BinarySearch(edges, draw())
		observed[cell]++
	}
	var below float64
	for i, edge := range edges {
		expected[i], below = float64(n)*(cdf(edge)-below), cdf(edge)
	}
	expected[len(edges)] = float64(n) * (1 - below)
	if p := (distuv.ChiSquared{K: float64(len(edges))}).Survival(stat.ChiSquare(observed, expected)); !(p > alpha) {
		t.Errorf("the sample does not fit its law: p = %.2g", p)
	}
}

func grid(from, to, step float64) (edges []float64) {
	for x := from; x <= to; x += step {
		edges = append(edges, x)
	}
	return edges
}

func TestNormalFitsItsLaw(t *testing.T) {
	requireFit(t, 4_000_000, New(1).Normal, numeric.NormalCDF, grid(-4.25, 4.25, 0.0625))
}

func TestNormalTailFitsItsLaw(t *testing.T) {
	s := New(1)
	requireFit(t, 300_000,
		func() float64 { x, _ := s.normalEdge(0, 1); return x },
		func(x float64) float64 { return 1 - numeric.NormalCDF(-x)/numeric.NormalCDF(-tailStart) },
		grid(tailStart+0.05, 5.8, 0.05))
}

func TestChiSquareFitsItsLaw(t *testing.T) {
	for _, degrees := range []int{1, 2, 3, 6, 48, 200, 998, 1e6} {
		s, sampler, law := New(1, uint64(degrees)), NewChiSquare(degrees), distuv.ChiSquared{K: float64(degrees)}
		var edges []float64
		for _, z := range grid(-3.5, 3.5, 0.25) {
			edges = append(edges, law.Quantile(numeric.NormalCDF(z)))
		}
		requireFit(t, 400_000, func() float64 { return sampler.Draw(s) }, law.CDF, edges)

		var block []float64
		requireFit(t, 400_000, func() (x float64) {
			if len(block) == 0 {
				var normals [64]float64
				s.FillNormal(normals[:])
				block = make([]float64, len(normals))
				sampler.Transform(block, normals[:], s, PlainCubes)
			}
			x, block = block[0], block[1:]
			return x
		}, law.CDF, edges)
	}
	if none := NewChiSquare(0); none.Draw(New(1)) != 0 {
		t.Error("χ²(0) is not 0")
	}
}

// Runs differ only in their last key, and seeds in their lowest bits.
func TestNeighbouringStreamsAreUncorrelated(t *testing.T) {
	const n = 100_000
	for name, next := range map[string]func(i uint64) *Source{
		"key":     func(i uint64) *Source { return New(0, i+1) },
		"seed":    func(i uint64) *Source { return New(1, i) },
		"swapped": func(i uint64) *Source { return New(i, 0) },
	} {
		var sum float64
		for i := range uint64(n) {
			sum += New(0, i).Normal() * next(i).Normal()
		}
		if z := sum / math.Sqrt(n); 2*numeric.NormalCDF(-math.Abs(z)) < alpha {
			t.Errorf("%s: the first variates are correlated by %.1f standard errors", name, z)
		}
	}
}

func TestBinomialFitsItsLaw(t *testing.T) {
	s := New(1)
	for _, law := range []distuv.Binomial{{N: 17, P: 0.3}, {N: 1000, P: 0.006}} {
		requireFit(t, 100_000, func() float64 { return float64(s.Binomial(int64(law.N), law.P)) },
			law.CDF, grid(1.5, 11, 1))
	}
	// At this n the law is normal, to 1e-9.
	requireFit(t, 10_000, func() float64 { return float64(s.Binomial(1e18, 0.1)-1e17) / 3e8 },
		distuv.UnitNormal.CDF, grid(-2, 2, 0.5))
}

func TestBernoulliBitsAreIndependentWithTheirProbability(t *testing.T) {
	const words = 20000
	source := New(1)
	for _, p := range []float64{0, 1e-3, 0.1, 0.25, 0.4999} {
		var ones, squares float64
		var byPlace [64]float64
		for range words {
			word := source.Bernoulli(p)
			n := float64(bits.OnesCount64(word))
			ones, squares = ones+n, squares+(n-64*p)*(n-64*p)
			for i := range byPlace {
				byPlace[i] += float64(word >> i & 1)
			}
		}
		variance := p * (1 - p)
		worst := max(slices.Max(byPlace[:])-words*p, words*p-slices.Min(byPlace[:]))
		if math.Abs(ones-64*words*p) > 4*math.Sqrt(64*words*variance) || worst > 5*math.Sqrt(words*variance) ||
			math.Abs(squares/words-64*variance) > 0.12*64*variance {
			t.Errorf("p = %g: a share %g of ones, and the variance %g in a word", p, ones/64/words, squares/words)
		}
	}
}
