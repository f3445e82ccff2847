package check

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/margincheck/margincheck/verify"
)

func TestVerdicts(t *testing.T) {
	nan, inf := math.NaN(), math.Inf(1)
	sampled := func(value, se float64) Sampled { return Sampled{Value: value, SE: se, Runs: 1000} }
	ramp := func(n int, shift float64) (x []float64) {
		for i := range n {
			x = append(x, float64(i)/float64(n)+shift)
		}
		return x
	}
	for want, checks := range map[verify.Verdict][]verify.Check{
		verify.Pass: {
			Close("inside", 1, 1.5, 0.5, ""), AtMost("under", -9, 0, 0, ""), Below("under", 0, 1, 0.5, ""),
			sampled(4, 1).Agrees("four errors", 0, 9), sampled(-99, 1).AtMost("under", 0, 9),
			sampled(-6, 1).Below("under", 0),
			SameLaw("same", ramp(5000, 0), ramp(4000, 0), 0.1), SameMean("same", ramp(5000, 0), ramp(5000, 0.02), 0.2),
		},
		verify.Unresolved: {
			sampled(0, 1).Agrees("blunt", 0, 7), sampled(-4, 1).Below("near", 0),
			SameLaw("few", ramp(50, 0), ramp(50, 0), 0.1),
			Sampled{SE: 0.01, Runs: 1000, Systematic: 1}.Agrees("biased", 0, 1),
			SameMean("few", ramp(50, 0), ramp(50, 0), 0.2),
		},
		verify.Fail: {
			Close("low", 0, 1, 0.5, ""), Close("NaN", nan, 0, 1, ""), Close("no tolerance", 0, 0, inf, ""),
			AtMost("NaN", nan, 0, 1, ""), AtMost("infinite", -inf, 0, 1, ""), Below("tie", 1, 1, 0, ""),
			sampled(-6, 1).Agrees("six errors", 0, 99), sampled(0, nan).Agrees("NaN", 0, 9),
			sampled(6, 1).Below("over", 0),
			SameLaw("shifted", ramp(5000, 0), ramp(5000, 0.1), 0.1), SameLaw("empty", nil, ramp(5, 0), 0.1),
			SameMean("shifted", ramp(5000, 0), ramp(5000, 0.04), 0.2),
		},
	} {
		for _, c := range checks {
			if c.Verdict != want {
				t.Errorf("%+v: want %s", c, want)
			}
		}
	}
}

// With so many runs the tolerance is the normal quantile of 2.5e-7, which is 5.158 standard errors.
func TestTheLinesBetweenVerdicts(t *testing.T) {
	const z = 5.1577
	at := func(value float64) Sampled { return Sampled{Value: value, SE: 2, Runs: 1e6, Systematic: 0.5} }
	tolerance, seen := 2*z+0.5, 2*(z+3)+0.5
	// These two have the standard deviations 3 and 4, so their means differ with an error of 0.05.
	alternating := func(n int, centre, size float64) []float64 {
		return slices.Repeat([]float64{centre - size, centre + size}, n/2)
	}
	a, b := alternating(1e4, 0, 3), alternating(1e4, 0, 4)
	// Between 100 and 400 runs the gap in law has the critical value 0.3152, and an error of at most 0.0559.
	few, many := alternating(100, 0, 1), alternating(400, 0, 1)
	for _, c := range []struct {
		check verify.Check
		want  verify.Verdict
		says  string
	}{
		{at(0.999*tolerance).Agrees("", 0, 1.001*seen), verify.Pass,
			"5.2 standard errors of 1000000 runs, plus a systematic error of 0.5; must detect a gap of 17"},
		{at(1.001*tolerance).Agrees("", 0, 1), verify.Fail, ""},
		{at(0).Agrees("", 0, 0.999*seen), verify.Unresolved, "about 1300000 runs"},
		{at(-99).AtMost("", 0, 0.999*seen), verify.Unresolved, ""},
		{at(3-1.001*tolerance).Below("", 3), verify.Pass, ""},
		{at(3-0.999*tolerance).Below("", 3), verify.Unresolved, "about 3100000 runs"},
		{at(5).Below("", 3), verify.Unresolved, "about 150000000 runs"},
		{Mean(a).Agrees("", 0.15, 0.25), verify.Pass, "of 10000 runs; must"},
		{SameMean("", a, b, 0.103), verify.Pass, ""},
		{SameMean("", a, b, 0.101), verify.Unresolved, ""},
		{SameLaw("", few, many, 0.485), verify.Pass, ""},
		{SameLaw("", few, many, 0.48), verify.Unresolved, "about 130 runs"},
		{Below("", 0.49, 1, 0.5, ""), verify.Pass, ""},
		{Below("", 0.5, 1, 0.5, ""), verify.Fail, ""},
	} {
		if got := c.check; got.Verdict != c.want || !strings.Contains(got.Reason+got.Note, c.says) {
			t.Errorf("%+v: want %s and %q", got, c.want, c.says)
		}
	}
}

func TestHelpersOfClaims(t *testing.T) {
	if ByTier(verify.Env{}, "quick", "full") != "quick" || ByTier(verify.Env{Full: true}, "quick", "full") != "full" {
		t.Error("the tiers are mixed up")
	}
	if a := Seed(verify.Env{}, "a"); a == Seed(verify.Env{}, "b") || a == Seed(verify.Env{Seed: 1}, "a") {
		t.Error("two parts share a seed")
	}
}
