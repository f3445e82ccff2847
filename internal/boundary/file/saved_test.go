package file

import (
	"math"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/margincheck/margincheck/internal/boundary"
	"github.com/margincheck/margincheck/internal/proptest"
)

func TestMain(m *testing.M) { proptest.Main(m) }

// sample is a file as users hold it. It must keep its meaning, so never rewrite it.
const sample = "testdata/version1.json"

func sampleText(t testing.TB) string {
	data, err := os.ReadFile(sample)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestVersion1KeepsItsMeaning(t *testing.T) {
	s, err := Load(sample)
	if err != nil {
		t.Fatal(err)
	}
	if s.Model.Bound != (boundary.Bound{Num: 2, Den: 3}) ||
		s.Columns != (Columns{Uncertainty: "spread", Positive: "yes"}) {
		t.Errorf("read %+v", s)
	}
	for _, c := range []struct {
		score, uncertainty float64
		want               string
	}{{-5, -9, "dp"}, {0.31, -0.61, "st gmt dp"}, {0.3, -0.6, ""}, {0.65, -0.6, "st"}, {0.66, 9, "st dp"}} {
		var got []string
		for _, rule := range s.Model.Rules {
			if s.Model.Selects(rule, boundary.Row{Score: c.score, Uncertainty: c.uncertainty}) {
				got = append(got, string(rule.Method))
			}
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("(%g, %g) is selected by %v, want %q", c.score, c.uncertainty, got, c.want)
		}
	}
}

func TestVersion2AddsTheNegativeLabel(t *testing.T) {
	want, _ := Load(sample)
	want.Columns.Negative = "maybe"
	if got, err := Load("testdata/version2.json"); err != nil || !cmp.Equal(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestSavedBoundaryReadsBackExactly(t *testing.T) {
	value := rapid.OneOf(rapid.Float64Range(-math.MaxFloat64, math.MaxFloat64), rapid.Just(0.5))
	row := rapid.Custom(func(t *rapid.T) boundary.Row {
		return boundary.Row{
			Score: value.Draw(t, "score"), Uncertainty: value.Draw(t, "uncertainty"),
			Positive: rapid.Bool().Draw(t, "label"),
		}
	})
	rapid.Check(t, func(t *rapid.T) {
		f, err := boundary.Fit(t.Context(), rapid.SliceOfN(row, 1, 40).Draw(t, "rows"), boundary.Settings{
			Bound: boundary.Bound{Num: 7, Den: 9}, Scheme: rapid.SampledFrom(boundary.Schemes()).Draw(t, "scheme"),
			Methods: boundary.Methods(),
			Levels:  rapid.IntRange(1, 4).Draw(t, "levels"), Bins: rapid.IntRange(1, 6).Draw(t, "bins"),
		})
		if err != nil {
			t.Fatal(err)
		}
		want := Saved{f.Model, Columns{Positive: rapid.String().Draw(t, "positive")}}
		data, err := want.encode()
		if err != nil {
			t.Fatal(err)
		}
		got, err := decode(data)
		if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); err != nil || diff != "" {
			t.Fatal(err, diff)
		}
	})
}

func TestAnotherLibraryMaySaveItAgain(t *testing.T) {
	want, err := Load(sample)
	if err != nil {
		t.Fatal(err)
	}
	for name, respell := range map[string]*strings.Replacer{
		"one line": strings.NewReplacer("\n  ", "", "\n", ""),
		"only floats": strings.NewReplacer(`"version": 1`, `"version": 1.0`, `"bins": 3`,
			`"bins": 3.0`, "[3, 1]", "[3e0, 1.0]"),
		"escaped slash": strings.NewReplacer("2/3", `2\/3`),
	} {
		text := respell.Replace(sampleText(t))
		if got, err := decode([]byte(text)); err != nil || text == sampleText(t) || !cmp.Equal(got, want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestDamagedFilesAreRefused(t *testing.T) {
	for _, c := range [][3]string{
		{`"version": 1,`, `"version": 3, "new": true,`, "its version is 3"},
		{"margincheck boundary", "margincheck policy", `"format": "margincheck boundary"`},
		{`"bins": 3,`, `"bins": 3`, "line 9"},
		{`"bins": 3`, `"bins": "3"`, "bins cannot hold this string"},
		{`"bins": 3`, `"bins": 3.5`, "must be whole numbers"},
		{`"version": 1`, `"version": "1"`, `"version": 2`},
		{`"bins": 3`, `"bins": 2`, "fewer than 2 numbers"},
		{`"levels": 2`, `"levels": 0`, "levels 0: must be from 1"},
		{"threshold", "treshold", `unknown field "treshold"`},
		{"2/3", "3/2", "precision must be"},
		{"unc-score", "score-unc", "this binning needs 3"},
		{"gmt", "dp", "given twice"},
		{"[3, 1]", "[4, 1]", "one height from 0 to 3"},
		{"[3, 1]", "[3]", "one height"},
		{"[3, 1]", "[3, null]", "heights cannot hold this null"},
		{"[3, 1]", "[3, 0.5]", "one height"},
		{"[0.31, 0.82]", "[0.82, 0.31]", "ascending"},
		{"[0.31, 0.82]", "[null, 0.82]", "score_edges cannot hold this null"},
	} {
		if _, err := decode([]byte(strings.Replace(sampleText(t), c[0], c[1], 1))); err == nil ||
			!strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s for %s: %v, want %q", c[1], c[0], err, c[2])
		}
	}
}

// FuzzDecode requires that whatever is accepted can be applied to any row.
func FuzzDecode(f *testing.F) {
	f.Add([]byte(sampleText(f)))
	f.Fuzz(func(t *testing.T, data []byte) {
		s, err := decode(data)
		if err != nil {
			return
		}
		rows := []boundary.Row{
			{Score: -math.MaxFloat64, Uncertainty: -math.MaxFloat64}, {}, {Score: math.MaxFloat64,
				Uncertainty: math.MaxFloat64},
		}
		if e := s.Model.Evaluate(rows); len(e.Selected) != len(s.Model.Rules) {
			t.Errorf("%d results for %d rules", len(e.Selected), len(s.Model.Rules))
		}
	})
}
