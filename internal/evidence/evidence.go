// Package evidence holds the policy on verdicts: how seldom a correct build may
// fail, and how sharp a test must be to pass.
package evidence

import (
	"fmt"
	"math"
	"os"
	"strconv"
)

// The false-alarm budget of the claims. Every statistical check gets the same
// share (Bonferroni), so no verdict depends on which other claims run.
const (
	// RunAlpha is the greatest chance that a correct build fails a whole run.
	RunAlpha = 1e-3
	// MaxChecks is the number of statistical checks that a run may hold.
	MaxChecks = 4000
	// Alpha is the false-alarm chance of one check: about 5 standard errors.
	Alpha = RunAlpha / MaxChecks
)

// Power is the number of standard errors by which a discrepancy must exceed the
// tolerance to count as visible. It is then caught 99.9% of the time.
const Power = 3

// RunsAdvice says roughly how many runs would make a check sharp, given that
// with these runs its noise takes up `noise` where there is only `room`.
func RunsAdvice(runs int, noise, room float64) string {
	if !(room > 0) {
		return "the systematic error is too large; more runs would not settle it"
	}
	needed := 1.2 * float64(runs) * (noise / room) * (noise / room)
	if !(needed < 1e15) {
		return "more runs would settle it"
	}
	unit := math.Pow(10, max(math.Floor(math.Log10(needed))-1, 0))
	return fmt.Sprintf("about %.0f runs would settle it", math.Ceil(needed/unit)*unit)
}

// FullTier reports whether MARGINCHECK_FULL asks go test for the full tier.
func FullTier() bool {
	full, _ := strconv.ParseBool(os.Getenv("MARGINCHECK_FULL"))
	return full
}
