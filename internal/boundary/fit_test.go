package boundary

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/margincheck/margincheck/internal/num/rng"
)

// sampleRows draws rows with about this many distinct values on each axis.
func sampleRows(seed uint64, size int, distinct float64) []Row {
	source, rows := rng.New(seed), make([]Row, size)
	for i := range rows {
		s, u := math.Floor(source.Float64()*distinct)/distinct, math.Floor(source.Float64()*distinct)/distinct
		rows[i] = Row{s, u, source.Float64() < (1-u)*s+0.3*u}
	}
	return rows
}

const noTies = 1 << 52

func drawStudy(t *rapid.T) (Study, Settings) {
	seed := rapid.Uint64().Draw(t, "seed")
	rows := sampleRows(seed, rapid.IntRange(1, 300).Draw(t, "rows"),
		rapid.SampledFrom([]float64{1, 4, 30, noTies}).Draw(t, "distinct"))
	return Study{Rows: rows, Holdout: 0.25, Seed: seed}, Settings{
		Bound: drawBound(t), Scheme: rapid.SampledFrom(Schemes()).Draw(t, "scheme"), Methods: Methods(),
		Levels: rapid.IntRange(1, 5).Draw(t, "levels"), Bins: rapid.IntRange(1, 12).Draw(t, "bins"),
	}
}

func assess(t *rapid.T, study Study, s Settings) Assessment {
	a, err := Assess(t.Context(), study, s)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func TestTalliesAreThoseOfTheRowsSelected(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		study, s := drawStudy(t)
		study.Test = sampleRows(study.Seed+1, 50, 7)
		a := assess(t, study, s)
		for _, rule := range a.Rules {
			count := func(rows []Row) Tally {
				return Total(slices.DeleteFunc(slices.Clone(rows), func(r Row) bool { return !a.Selects(rule, r) }))
			}
			in, out := a.InSample.Selected[rule.Method], a.HeldOut.Selected[rule.Method]
			if in != count(study.Rows) || out != count(study.Test) || !s.Bound.Allows(in) {
				t.Fatalf("%s reports %v and %v, and selects %v and %v", rule.Method, in, out,
					count(study.Rows), count(study.Test))
			}
		}
	})
}

func TestOnlyRanksMatterToQuantileBinnings(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		study, s := drawStudy(t)
		if s.Scheme == EquiSpan {
			s.Scheme = UncScore
		}
		warped := study
		warped.Rows = nil
		for _, r := range rapid.Permutation(study.Rows).Draw(t, "order") {
			warped.Rows = append(warped.Rows, Row{r.Score * r.Score, -1 / (r.Uncertainty + 1), r.Positive})
		}
		a, b := assess(t, study, s), assess(t, warped, s)
		if diff := cmp.Diff([]Evaluation{a.InSample, a.HeldOut}, []Evaluation{b.InSample, b.HeldOut}); diff != "" {
			t.Fatal(diff)
		}
	})
}

func TestEqualCellsStayEqualInTheSecondFit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		study, s := drawStudy(t)
		s.Scheme = rapid.SampledFrom([]Scheme{UncScore, ScoreUnc}).Draw(t, "quantiles")
		cells := s.Levels * s.Bins
		study.Rows = sampleRows(study.Seed, cells*rapid.IntRange(2, 9).Draw(t, "cell"), noTies)
		a := assess(t, study, s)
		_, scored := a.HeldOut.Selected[Mono]
		if held := a.HeldOut.All.Count; !scored || held == 0 ||
			math.Abs(float64(held)-float64(len(study.Rows))/4) > float64(cells) {
			t.Fatalf("%d of %d rows held out; mono scored: %v", held, len(study.Rows), scored)
		}
	})
}

// With a cell for each row and labels that are pure noise, a fit that saw the
// held-out rows would keep much of its perfect precision on them.
func TestHeldOutRowsAreUnseen(t *testing.T) {
	source, rows := rng.New(1), sampleRows(2, 8000, noTies)
	for i := range rows {
		rows[i].Positive = source.Float64() < 0.5
	}
	s := Settings{Bound: Bound{1, 1}, Scheme: UncScore, Levels: 1000, Bins: 8, Methods: []Method{GMT}}
	a, err := Assess(t.Context(), Study{Rows: rows, Holdout: 0.5}, s)
	held := a.HeldOut.Selected[GMT]
	if err != nil || held.Count < 300 || math.Abs(held.Precision()-0.5) > 5*0.5/math.Sqrt(float64(held.Count)) {
		t.Errorf("held out %v, want half positive to within 5 standard errors (%v)", held, err)
	}
}

func TestSpanEdgesAtTheEndsOfTheFloats(t *testing.T) {
	for _, values := range [][]float64{{-math.MaxFloat64, 1e300, math.MaxFloat64}, {0, 5e-324, 1e-323}, {-1, 0, 1}} {
		edges := spanEdges(values, 4)
		if got := []int{edges.Bin(values[0]), edges.Bin(values[1]), edges.Bin(values[2])}; !slices.Equal(got,
			[]int{0, 2, 3}) {
			t.Errorf("%v fall in bins %v, by edges %v", values, got, edges)
		}
	}
}

func TestADecimalOnAnEdgeIsInTheUpperBin(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		first, width := rapid.IntRange(-999, 999).Draw(t, "first"), rapid.IntRange(1, 99).Draw(t, "width")
		bins, unit := rapid.IntRange(2, 30).Draw(t, "bins"), math.Pow10(rapid.IntRange(0, 9).Draw(t, "places"))
		var values []float64
		for j := range bins + 1 {
			values = append(values, float64(first+j*width)/unit)
		}
		if edges := spanEdges(values, bins); !slices.Equal(edges, values[1:bins]) {
			t.Fatalf("the edges of %v are %v", values, edges)
		}
	})
}

func TestSweepRisesToTheWholeFit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		study, s := drawStudy(t)
		sweep, err := Sweep(t.Context(), study, s, assess(t, study, s))
		var bins []int
		for _, a := range sweep {
			bins = append(bins, a.Binning.Bins)
		}
		if err != nil || bins[0] != 1 || bins[len(bins)-1] != s.Bins || !slices.IsSorted(bins) ||
			len(slices.Compact(bins)) != len(sweep) {
			t.Fatalf("bins %v (%v)", bins, err)
		}
	})
}

// BenchmarkMillionRows makes both fits at 3 levels and 500 bins. Only 999,000
// rows without ties give equal cells; the other cases run the general DP.
func BenchmarkMillionRows(b *testing.B) {
	for _, c := range []struct {
		rows     int
		distinct float64
	}{{999_000, noTies}, {1e6, noTies}, {1e6, 1000}, {1e6, 20}} {
		b.Run(fmt.Sprintf("rows=%d/distinct=%.2g", c.rows, c.distinct), func(b *testing.B) {
			rows := sampleRows(1, c.rows, c.distinct)
			s := Settings{Bound: Bound{3, 5}, Scheme: UncScore, Levels: 3, Bins: 500, Methods: Methods()}
			b.ReportAllocs()
			for b.Loop() {
				if _, err := Assess(b.Context(), Study{Rows: slices.Clone(rows), Holdout: 0.25}, s); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
