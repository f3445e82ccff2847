package boundary

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/margincheck/margincheck/internal/proptest"
	"github.com/margincheck/margincheck/model"
)

func TestMain(m *testing.M) { proptest.Main(m) }

type programme = func(context.Context, Grid, Bound, bool) (Heights, error)

func drawBound(t *rapid.T) Bound {
	den := rapid.Uint64Range(1, 20).Draw(t, "den")
	return Bound{1 + rapid.Uint64().Draw(t, "num")%den, den}
}

func drawGrid(t *rapid.T, equal bool) Grid {
	g := make(Grid, rapid.IntRange(1, 7).Draw(t, "levels"))
	bins, rows := rapid.IntRange(1, 25).Draw(t, "bins"), rapid.IntRange(1, 300).Draw(t, "rows")
	for i := range g {
		for range bins {
			if !equal {
				rows = rapid.IntRange(0, 300).Draw(t, "rows")
			}
			g[i] = append(g[i], Tally{int(proptest.Uniform(0, float64(rows+1)).Draw(t, "rate")), rows})
		}
	}
	return g
}

func solve(t *rapid.T, search programme, g Grid, bound Bound) (Heights, Tally) {
	h, err := search(t.Context(), g, bound, false)
	if err != nil {
		t.Fatal(err)
	}
	return h, g.Selected(h)
}

func TestProgrammesAgreeOnEqualCells(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g, bound := drawGrid(t, true), drawBound(t)
		_, byBins := solve(t, EqualWeight, g, bound)
		if _, byPositives := solve(t, General, g, bound); byBins != byPositives {
			t.Fatalf("EqualWeight selects %v, General %v", byBins, byPositives)
		}
		h, mono := solve(t, Monotone, g, bound)
		if slices.Reverse(h); !slices.IsSorted(h) || !bound.Allows(mono) || mono.beats(byBins) {
			t.Fatalf("Monotone selects %v with heights %v from the top level; the optimum is %v", mono, h, byBins)
		}
	})
}

func TestNothingAllowedBeatsTheOptimum(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g, bound := drawGrid(t, false), drawBound(t)
		h, best := solve(t, General, g, bound)
		for _, other := range []Tally{best, g.Selected(Greedy(g, bound)), g.Selected(Isotonic(g, bound))} {
			if !bound.Allows(other) || other.beats(best) {
				t.Fatalf("a search selects %v; the optimum is %v", other, best)
			}
		}
		h[rapid.IntRange(0, len(h)-1).Draw(t, "level")] = rapid.IntRange(0, len(g[0])).Draw(t, "height")
		if moved := g.Selected(h); bound.Allows(moved) && moved.beats(best) {
			t.Fatalf("%v selects %v, which beats the optimum %v", h, moved, best)
		}
	})
}

func TestOptimumScalesAndIgnoresTheOrderOfLevels(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g, bound, copies := drawGrid(t, false), drawBound(t), rapid.IntRange(1, 9).Draw(t, "copies")
		_, before := solve(t, General, g, bound)
		g = rapid.Permutation(g).Draw(t, "order")
		for _, level := range g {
			for j, cell := range level {
				level[j] = Tally{cell.TP * copies, cell.Count * copies}
			}
		}
		if _, after := solve(t, General, g, bound); after != (Tally{before.TP * copies, before.Count * copies}) {
			t.Fatalf("%d copies select %v, and one %v", copies, after, before)
		}
	})
}

func TestProgrammesRefuseAndStop(t *testing.T) {
	uniform := func(levels, bins int, cell Tally) Grid {
		return slices.Repeat(Grid{slices.Repeat([]Tally{cell}, bins)}, levels)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	bound := Bound{1, 2}
	for name, search := range map[string]programme{"EqualWeight": EqualWeight, "Monotone": Monotone,
		"General": General} {
		huge := uniform(300, 1000, Tally{10, 30})
		if _, err := search(t.Context(), huge, bound, false); !errors.Is(err, model.ErrInvalid) ||
			!strings.Contains(err.Error(), "limit") {
			t.Errorf("%s past the limit on work: %v", name, err)
		}
		if _, err := search(cancelled, uniform(2, 2, Tally{1, 2}), bound, false); !errors.Is(err, context.Canceled) {
			t.Errorf("%s after cancellation: %v", name, err)
		}
		if _, err := search(t.Context(), Grid{{{1, 2}, {1, 3}}}, bound, false); errors.Is(err,
			model.ErrNoAnswer) == (name == "General") {
			t.Errorf("%s on unequal cells: %v", name, err)
		}
	}
	if _, err := EqualWeight(cancelled, uniform(300, 1000, Tally{1, 2}), bound, true); !errors.Is(err,
		context.Canceled) {
		t.Errorf("force did not lift the limit: %v", err)
	}
}

func TestBoundIsExact(t *testing.T) {
	for _, c := range []struct {
		text    string
		tally   Tally
		allowed bool
	}{
		{"0.07", Tally{7, 100}, true}, // 0.07 × 100 exceeds 7 in floats.
		{"55%", Tally{55, 100}, true},
		{".7", Tally{699_999, 1_000_000}, false},
		{"7e-1", Tally{7, 10}, true},
		{"2/3", Tally{2e8, 3e8}, true},
		{"0.6666666666666666666", Tally{2e8, 3e8}, true},
		{"0.6666666666666666667", Tally{2e8, 3e8}, false},
		{"1", Tally{}, true},
	} {
		bound, err := ParseBound(c.text)
		if err != nil || bound.Allows(c.tally) != c.allowed {
			t.Errorf("%s allows %v: %v, want %v (%v)", c.text, c.tally, !c.allowed, c.allowed, err)
		}
		if again, _ := ParseBound(bound.String()); again != bound {
			t.Errorf("%s is written as %v, which reads back as %v", c.text, bound, again)
		}
	}
	for _, text := range []string{"", ".", "0", "-0.5", "70", "1.01", "NaN", "0x1p-1", "1/0",
		"010/11", "0,7", "1e-30", "1e-999999999"} {
		if bound, err := ParseBound(text); !errors.Is(err, model.ErrInvalid) {
			t.Errorf("ParseBound(%q) = %v, %v", text, bound, err)
		}
	}
}

func TestPositivityRisesWithPositivesAndFallsWithTau(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		draw := func(name string, lo, hi float64) float64 {
			return proptest.LogUniform(lo, hi).Draw(t, name)
		}
		p := Population{Prior{draw("b1", 0.05, 20), draw("b0", 0.05, 20)}, draw("tau", 1.01, 100)}
		n := math.Floor(draw("n", 1, 1e4))
		k := math.Floor(proptest.Uniform(0, n).Draw(t, "k"))
		e, next, kept := p.Positivity(k, n), p.Positivity(k+1, n), p.Prior.Posterior(k, n).Mean()
		if !(0 < e && e < next && next < 1 && e < kept) {
			t.Fatalf("%+v, %g of %g: %g, then %g; %g at τ = 1", p, k, n, e, next, kept)
		}
	})
}

func TestEntropyIsSymmetricNegativeAndFallsWithEvidence(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := proptest.LogUniform(0.01, 1e5).Draw(t, "a"), proptest.LogUniform(0.01, 1e5).Draw(t, "b")
		h, mirrored, doubled := Prior{a, b}.Entropy(), Prior{b, a}.Entropy(), Prior{2 * a, 2 * b}.Entropy()
		if h != mirrored || !(h < 0) || min(a, b) >= 1 && !(doubled < h) {
			t.Fatalf("Beta(%g, %g): %g, mirrored %g, doubled %g", a, b, h, mirrored, doubled)
		}
	})
}

func TestFormulasAreNaNOutsideTheirDomain(t *testing.T) {
	for i, got := range []float64{
		Population{Prior{1, 3}, 3}.Positivity(3, 2), Population{Prior{1, 3}, 0.5}.Positivity(1, 2),
		Population{Prior{0, 3}, 3}.Positivity(1, 2), Population{Prior{1e4, 1}, 100}.Positivity(1,
			2), Prior{-1, 1}.Entropy(),
	} {
		if !math.IsNaN(got) {
			t.Errorf("case %d gives %g", i, got)
		}
	}
}
