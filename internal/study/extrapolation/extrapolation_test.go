package extrapolation

import (
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/margincheck/margincheck/internal/proptest"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/verify"
)

// judged returns the limit of runs with exactly this mean and spread at each d.
func judged(mean, spread func(d float64) float64) Limit {
	l := Limit{Quantity: model.Cost}
	for _, d := range []int{100, 400, 1600} {
		s := Sample{D: d}
		for i := range 2000 {
			s.Add(mean(float64(d)) + spread(float64(d))*float64(2*(i%2)-1))
		}
		l.Samples = append(l.Samples, s)
	}
	l.judge(4, 0.05, 10)
	return l
}

func usualSpread(d float64) float64 { return 0.1 / math.Sqrt(d) }

func TestMain(m *testing.M) { proptest.Main(m) }

func TestTheIntervalHoldsTheLimitOfAnyPower(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		power, size := rapid.Float64Range(0.21, 2).Draw(t, "power"), rapid.Float64Range(-1, 1).Draw(t, "size")
		l := judged(func(d float64) float64 { return 2 + size*math.Pow(d/100, -power) }, usualSpread)
		if low, high := l.Interval(Z95); !(low <= 2 && 2 <= high) {
			t.Fatalf("the interval is from %g to %g, and the limit is 2", low, high)
		}
	})
}

func TestVerdicts(t *testing.T) {
	steady := func(float64) float64 { return 1 }
	for _, c := range []struct {
		mean, spread func(float64) float64
		verdict      verify.Verdict
		note         string
		hasLimit     bool
	}{
		{func(d float64) float64 { return 1 + 3/d }, usualSpread, verify.Pass, "", true},
		{steady, func(float64) float64 { return 0 }, verify.Pass, "", true},
		{steady, func(float64) float64 { return 0.3 }, verify.Fail, "do not concentrate", false},
		{steady, func(d float64) float64 { return 0.1 * math.Pow(d, 0.2) }, verify.Unresolved, "do not concentrate", false},
		{math.Log, usualSpread, verify.Unresolved, "does not settle", false},
		{func(d float64) float64 { return 1 + 2*math.Pow(d, -0.3) }, usualSpread, verify.Unresolved, "larger dimensions", true},
		{steady, func(d float64) float64 { return 20 / math.Sqrt(d) }, verify.Unresolved, "runs would settle", true},
	} {
		if l := judged(c.mean, c.spread); l.Verdict != c.verdict || !strings.Contains(l.Note, c.note) || math.IsNaN(l.Value) == c.hasLimit {
			t.Errorf("got %s (%s) and the limit %g, want %s (%s)", l.Verdict, l.Note, l.Value, c.verdict, c.note)
		}
	}
}

func TestTwoDimensionsGetAThird(t *testing.T) {
	if got := Dims([]int{400, 100}); !slices.Equal(got, []int{100, 200, 400}) {
		t.Errorf("got %v", got)
	}
}
