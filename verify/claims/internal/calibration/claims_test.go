package calibration

import (
	"testing"

	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/claimtest"
)

func TestClaims(t *testing.T) { claimtest.Run(t, Claims()) }

// Of 10,000 studies, 4 failures put the 95% bound at 0.92e-3 and 5 at 1.05e-3. More than 29 have a chance of 2.4e-7.
func TestWhatACountSupports(t *testing.T) {
	for count, want := range map[int]verify.Verdict{
		4: verify.Pass, 5: verify.Unresolved, 29: verify.Unresolved, 30: verify.Fail,
	} {
		if c := seldom("", count, 10000, 1e-3, 1e-3); c.Verdict != want {
			t.Errorf("%d failures: %+v, want %s", count, c, want)
		}
	}
}
