package twolayer

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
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

func studentOf(rows [][]float64, teacher []float64) Student {
	d := float64(len(teacher))
	s := Student{Readout: slices.Repeat([]float64{1}, len(rows)), Activation: GeLU, Omega: mat.NewSymDense(len(rows), nil)}
	for i, row := range rows {
		s.Mu = append(s.Mu, floats.Dot(row, teacher)/floats.Norm(teacher, 2)/math.Sqrt(d))
		for j := range i + 1 {
			s.Omega.SetSym(i, j, floats.Dot(row, rows[j])/d)
		}
	}
	return s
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

func TestMalformedStudentsAreRefused(t *testing.T) {
	one := mat.NewSymDense(1, []float64{1})
	for _, s := range []Student{{}, {[]float64{1, 1}, GeLU, one, []float64{0, 0}}, {[]float64{1}, GeLU, one, []float64{math.NaN()}}} {
		if _, err := NewPosterior(s); !errors.Is(err, model.ErrInvalid) {
			t.Errorf("%+v: got %v", s, err)
		}
	}
}

// Here Ω⁻¹μ = (0.2, 0.4) and μᵀΩ⁻¹μ = 0.32.
func TestWorkedExample(t *testing.T) {
	p, err := NewPosterior(Student{[]float64{1, 1}, GeLU, mat.NewSymDense(2, []float64{2, 0.5, 0.5, 1}), []float64{0.6, 0.5}})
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
		cloud, err := p.Draw(t.Context(), 60, rng.New(1))
		if err != nil {
			t.Fatal(err)
		}
		delta := proptest.Uniform(0, 0.7).Draw(t, "delta")
		got, best := cloud.Compare(delta), math.Inf(1)
		for queried := range len(cloud) + 1 {
			cost := delta * float64(queried)
			for _, point := range cloud[queried:] {
				cost += point.mistake
			}
			best = min(best, cost/float64(len(cloud)))
		}
		if !(math.Abs(got.ThresholdCost-best) < 1e-14 && got.MyopicCost <= best+1e-14) {
			t.Fatalf("got %+v, and the best threshold costs %g", got, best)
		}
	})
}

func TestCompareByHand(t *testing.T) {
	got := Cloud{{1, 0.5}, {2, 0.125}, {3, 0.75}, {4, 0}}.Compare(0.25)
	if want := (Comparison{MyopicCost: 0.625 / 4, ThresholdCost: 0.75 / 4, QueryRate: 0.5, Threshold: 3, Overlap: 1.0 / 3}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
