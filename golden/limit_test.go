package golden_test

import (
	"flag"
	"math"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/margincheck/margincheck/internal/reference"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory"
)

var _ = flag.Bool("update", false, "rewrite our own recorded output, in testdata")

func TestLimitMatchesTheReference(t *testing.T) {
	cases, err := reference.Load[[]reference.LimitCase]("limit.json")
	if err != nil || len(cases) == 0 {
		t.Fatalf("%d cases, error %v", len(cases), err)
	}
	settings, err := reference.SettingLimits()
	if err != nil || len(settings) != 12 {
		t.Fatalf("%d cases beyond the paper's setting, error %v", len(settings), err)
	}
	for _, c := range append(cases, settings...) {
		p, err := c.Problem(t.Context(), 0)
		if err != nil {
			t.Fatal(err)
		}
		limit, err := theory.Limit(t.Context(), p, c.Times())
		if err != nil {
			t.Fatal(err)
		}
		var rows []map[string]float64
		for _, point := range limit.Points {
			rows = append(rows, map[string]float64{"t": point.T, "m": point.Overlap, "q": point.Norm2,
				"error": point.Error, "queries": point.Queries, "mistakes": point.Mistakes})
		}
		if diff := cmp.Diff(c.Rows, rows, cmpopts.EquateApprox(1e-8, 1e-10)); diff != "" {
			t.Errorf("%v (-reference +ours):\n%s", c.Setting, diff)
		}
	}
}

func TestSpreadsMatchTheReference(t *testing.T) {
	cases, err := reference.Fluctuations()
	if err != nil || len(cases) == 0 {
		t.Fatalf("%d cases, error %v", len(cases), err)
	}
	for _, c := range cases {
		p, err := c.Problem(t.Context(), 0)
		if err != nil {
			t.Fatal(err)
		}
		spreads, err := theory.Fluctuations(t.Context(), p, []float64{c.T})
		if err != nil {
			t.Fatal(err)
		}
		for _, q := range model.Quantities()[:model.Cost] {
			if got, want := spreads[0].SD(q, 1), c.Spread[q.String()]; !(math.Abs(got-want) <= 1e-4) {
				t.Errorf("%v: √d times the spread of %s is %g, want %g", c.Setting, q, got, want)
			}
		}
	}
}
