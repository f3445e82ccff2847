package catalog_test

import (
	"strings"
	"testing"

	"github.com/margincheck/margincheck/internal/catalog"
)

func TestBothEndsOfEveryBuiltInRangeAreAPolicy(t *testing.T) {
	for _, name := range append(catalog.Baselines(), "band") {
		f, err := catalog.NewFamily(strings.ToUpper(name), plainLearner, 3)
		if err != nil || !f.Tunable() {
			t.Fatalf("%s cannot be tuned: %v", name, err)
		}
		var last []float64
		for _, p := range f.Parameters {
			last = append(last, p.Values[len(p.Values)-1])
		}
		for _, x := range [][]float64{f.First(), last} {
			if _, _, err := catalog.WithPolicy(t.Context(), plainLearner, f.Text(x), 3); err != nil {
				t.Errorf("%s: %v", f.Text(x), err)
			}
		}
	}
}

func TestCutLabel(t *testing.T) {
	for text, want := range map[string][2]string{
		"inner":               {"", "inner"},
		"K/t = k-over-t":      {"K/t", "k-over-t"},
		"$K=3$=inner:3":       {"$K=3$", "inner:3"},
		"expr:t <= s; s = 1":  {"", "expr:t <= s; s = 1"},
		"schedule:eta=2.csv":  {"", "schedule:eta=2.csv"},
		"mine=expr:p; p=0..1": {"mine", "expr:p; p=0..1"},
	} {
		if label, policy := catalog.CutLabel(text); [2]string{label, policy} != want {
			t.Errorf("%s: got %q and %q, want %q", text, label, policy, want)
		}
	}
}
