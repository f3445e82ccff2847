package check

import (
	"math"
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
			sampled(4, 1).Agrees("four errors", 0, 9), sampled(-99, 1).AtMost("under", 0, 9), sampled(-6, 1).Below("under", 0),
			SameLaw("same", ramp(5000, 0), ramp(4000, 0), 0.1), SameMean("same", ramp(5000, 0), ramp(5000, 0.02), 0.2),
		},
		verify.Unresolved: {
			sampled(0, 1).Agrees("blunt", 0, 7), sampled(-4, 1).Below("near", 0), SameLaw("few", ramp(50, 0), ramp(50, 0), 0.1),
			Sampled{SE: 0.01, Runs: 1000, Systematic: 1}.Agrees("biased", 0, 1), SameMean("few", ramp(50, 0), ramp(50, 0), 0.2),
		},
		verify.Fail: {
			Close("low", 0, 1, 0.5, ""), Close("NaN", nan, 0, 1, ""), Close("no tolerance", 0, 0, inf, ""),
			AtMost("NaN", nan, 0, 1, ""), AtMost("infinite", -inf, 0, 1, ""), Below("tie", 1, 1, 0, ""),
			sampled(-6, 1).Agrees("six errors", 0, 99), sampled(0, nan).Agrees("NaN", 0, 9), sampled(6, 1).Below("over", 0),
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
