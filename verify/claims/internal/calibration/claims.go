// Package calibration tests the judge itself, on drawn problems: how often it
// fails a correct theory, and how often it catches a wrong one.
package calibration

import (
	"fmt"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/margincheck/margincheck/internal/evidence"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
)

// Claims returns the claims about the judge.
func Claims() []verify.Claim {
	return []verify.Claim{falseAlarms(), unequalRuns(), power(), coverage()}
}

// seldom checks that an event came about in no more of n independent studies
// than its stated chance allows. It is unresolved unless the count also shows,
// with 95% confidence, that the mean chance is below the resolution.
func seldom(name string, count, n int, chance, resolution float64) verify.Check {
	var allowed float64
	for n > 0 && (distuv.Binomial{N: float64(n), P: chance}).Survival(allowed) > evidence.Alpha {
		allowed++
	}
	c := check.AtMost(name, float64(count), 0, allowed,
		fmt.Sprintf("the binomial tail of %d studies with the chance %.2g; "+
			"must rule out %.2g with 95%% confidence", n, chance, resolution))
	c.Statistical = true
	if c.Verdict == verify.Pass && (distuv.Binomial{N: float64(n), P: resolution}).CDF(float64(count)) > 0.05 {
		c.Verdict, c.Note = verify.Unresolved, "more studies would settle it"
	}
	return c
}
