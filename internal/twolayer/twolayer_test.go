package twolayer

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/internal/proptest"
	"github.com/margincheck/margincheck/model"
)

func TestMain(m *testing.M) { proptest.Main(m) }

// vectors draws a W with rows of many lengths, and a teacher with |β|² = d.
func vectors(t *rapid.T, fewestUnits int) (rows [][]float64, teacher []float64) {
	source := rng.New(rapid.Uint64().Draw(t, "seed"))
	k := rapid.IntRange(fewestUnits, 6).Draw(t, "K")
	for range k + 1 {
		row := make([]float64, k+10)
		source.FillNormal(row)
		floats.Scale(math.Exp(source.Normal()), row)
		rows = append(rows, row)
	}
	return rows[:k], rows[k]
}

func studentOf(rows [][]float64, teacher []float64) model.Network {
	d := float64(len(teacher))
	n := model.Network{Readout: slices.Repeat([]float64{1}, len(rows)), Activation: model.GeLU}
	for _, row := range rows {
		n.Overlaps = append(n.Overlaps, floats.Dot(row, teacher)/floats.Norm(teacher, 2)/math.Sqrt(d))
		var products []float64
		for _, other := range rows {
			products = append(products, floats.Dot(row, other)/d)
		}
		n.Gram = append(n.Gram, products)
	}
	return n
}

func combine(dst []float64, rows [][]float64) {
	clear(dst)
	for i, row := range rows {
		floats.AddScaled(dst, 0.3+float64(i), row)
	}
}

func TestDegenerateStudentsAreRefused(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rows, teacher := vectors(t, 2)
		refused := func(reason string) {
			_, err := NewPosterior(studentOf(rows, teacher))
			if !errors.Is(err, model.ErrNoAnswer) || !strings.Contains(err.Error(), reason) {
				t.Fatalf("got %v, want a refusal about %q", err, reason)
			}
		}
		if _, err := NewPosterior(studentOf(rows, teacher)); err != nil {
			t.Fatal(err)
		}
		combine(teacher, rows)
		refused("row space")
		combine(rows[0], rows[1:])
		refused("full rank")
		clear(rows[0])
		refused("full rank")
	})
}

// Here Ω⁻¹m = (0.2, 0.4) and mᵀΩ⁻¹m = 0.32.
func TestWorkedExample(t *testing.T) {
	p, err := NewPosterior(model.Network{
		Readout: []float64{1, 1}, Activation: model.GeLU,
		Gram: [][]float64{{2, 0.5}, {0.5, 1}}, Overlaps: []float64{0.6, 0.5},
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		h     []float64
		field float64 // times the prediction
	}{{[]float64{1, 1}, 0.6}, {[]float64{1, -2}, -0.6}, {[]float64{-1, -1}, 0.6}, {[]float64{-50, -50}, 30}} {
		if got, want := p.Mistake(c.h), math.Erfc(c.field/math.Sqrt(2*0.68))/2; !(math.Abs(got/want-1) < 1e-11) {
			t.Errorf("Mistake(%v) = %g, want %g", c.h, got, want)
		}
	}
}

func TestCompareMatchesEveryThreshold(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p, err := NewPosterior(studentOf(vectors(t, 1)))
		if err != nil {
			t.Fatal(err)
		}
		sample, err := p.Draw(t.Context(), 60, rng.New(1))
		if err != nil {
			t.Fatal(err)
		}
		delta := proptest.Uniform(0, 0.7).Draw(t, "delta")
		got, best := sample.Compare(delta), math.Inf(1)
		for queried := range len(sample) + 1 {
			cost := delta * float64(queried)
			for _, point := range sample[queried:] {
				cost += point.mistake
			}
			best = min(best, cost/float64(len(sample)))
		}
		if !(math.Abs(got.ThresholdCost-best) < 1e-14 && got.MyopicCost <= best+1e-14) {
			t.Fatalf("got %+v, and the best threshold costs %g", got, best)
		}
	})
}

func TestCompareByHand(t *testing.T) {
	got := Sample{{1, 0.5}, {2, 0.125}, {3, 0.75}, {4, 0}}.Compare(0.25)
	want := Comparison{MyopicCost: 0.625 / 4, ThresholdCost: 0.75 / 4, QueryRate: 0.5, Threshold: 3, Overlap: 1.0 / 3}
	if got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

// A threshold buys all three draws with f = 0, or none of them.
func TestNoThresholdSplitsEqualOutputs(t *testing.T) {
	got := Sample{{0, 0.5}, {0, 0}, {0, 0}, {4, 0}}.Compare(0.25)
	if got.ThresholdCost != 0.5/4 || !math.IsNaN(got.Overlap) {
		t.Errorf("got %+v, want the cost of no queries, and no overlap", got)
	}
}
