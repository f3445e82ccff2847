package verify_test

import (
	"math"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/margincheck/margincheck/verify"
)

// extrapolated judges runs that have exactly this mean and spread at each d, and no predicted limit.
func extrapolated(mean, spread func(d float64) float64, dims ...int) verify.Order {
	s := verify.Series{Name: "cost", T: 10}
	for _, d := range dims {
		for i := range 2000 {
			s.Add(d, mean(float64(d))+spread(float64(d))*float64(2*(i%2)-1))
		}
	}
	study, err := verify.Judge([]verify.Series{s}, 0.05, worldAlpha)
	if err != nil {
		panic(err)
	}
	return study.Orders[0]
}

func usualSpread(d float64) float64 { return 0.1 / math.Sqrt(d) }

func TestTheIntervalHoldsTheLimitOfAnyPower(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		power, size := rapid.Float64Range(0.21, 2).Draw(t, "power"), rapid.Float64Range(-1, 1).Draw(t, "size")
		mean := func(d float64) float64 { return 2 + size*math.Pow(d/100, -power) }
		if o := extrapolated(mean, usualSpread, 100, 400, 1600); !(o.ExtrapolatedLow <= 2 && 2 <= o.ExtrapolatedHigh) {
			t.Fatalf("the interval is from %g to %g, and the limit is 2", o.ExtrapolatedLow, o.ExtrapolatedHigh)
		}
	})
}

func TestVerdictsWithoutALimit(t *testing.T) {
	steady := func(float64) float64 { return 1 }
	power := func(base, size, exponent float64) func(float64) float64 {
		return func(d float64) float64 { return base + size*math.Pow(d, exponent) }
	}
	for _, c := range []struct {
		mean, spread func(float64) float64
		verdict      verify.Verdict
		note         string
		hasLimit     bool
	}{
		{power(1, 3, -1), usualSpread, pass, "", true},
		{power(-1, 3, -1), usualSpread, pass, "", true},
		{steady, power(0, 0, 0), pass, "", true},
		{steady, power(0.3, 0, 0), fail, "do not concentrate", false},
		{steady, power(0, 0.1, 0.2), unresolved, "do not concentrate", false},
		{math.Log, usualSpread, unresolved, "does not settle", false},
		{power(1, 2, -0.3), usualSpread, unresolved, "larger dimensions", true},
		{steady, power(0, 40, -0.5), unresolved, "runs would settle", true},
	} {
		o := extrapolated(c.mean, c.spread, 100, 400, 1600)
		if o.Verdict != c.verdict || !strings.Contains(o.Note, c.note) || math.IsNaN(o.Extrapolated) == c.hasLimit {
			t.Errorf("got %s (%s) and the limit %g, want %s (%s)", o.Verdict, o.Note, o.Extrapolated, c.verdict, c.note)
		}
	}
	if o := extrapolated(steady, usualSpread, 100, 400); o.Verdict != unresolved || !strings.Contains(o.Note, "3 dim") {
		t.Errorf("two dimensions gave %s (%s)", o.Verdict, o.Note)
	}
}
