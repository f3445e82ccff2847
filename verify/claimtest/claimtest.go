// Package claimtest runs claims under go test.
package claimtest

import (
	"slices"
	"testing"

	"github.com/margincheck/margincheck/internal/evidence"
	"github.com/margincheck/margincheck/verify"
)

// Run requires every claim of the tier to pass, and each of its planted faults to be caught.
func Run(t *testing.T, claims []verify.Claim) {
	for _, claim := range claims {
		t.Run(claim.ID, func(t *testing.T) {
			if claim.FullOnly && !evidence.FullTier() {
				t.Skip("in the full tier: set MARGINCHECK_FULL=1")
			}
			t.Parallel()
			r := run(t, claim, evidence.FullTier())
			for _, c := range r.Checks {
				if c.Verdict != verify.Pass {
					t.Errorf("%s: %s: got %.9g, want %.9g ± %.3g (%s) %s",
						c.Verdict, c.Name, c.Got, c.Want, c.Tolerance, c.Reason, c.Note)
				}
			}
			if r.Verdict != verify.Pass {
				t.Errorf("verdict %s", r.Verdict)
			}
			for _, fault := range claim.Faults {
				t.Run("fault "+fault.Name, func(t *testing.T) { requireCaught(t, claim, fault) })
			}
		})
	}
}

// requireCaught wants a failed comparison, in the lightest tier that runs the claim.
func requireCaught(t *testing.T, claim verify.Claim, fault verify.Fault) {
	claim.Test = fault.Test
	r := run(t, claim, claim.FullOnly)
	if !slices.ContainsFunc(r.Checks, func(c verify.Check) bool { return c.Verdict == verify.Fail }) {
		t.Errorf("the fault was not caught; the nearest check is %+v", r.Worst())
	}
}

func run(t *testing.T, claim verify.Claim, full bool) verify.Result {
	results, err := verify.Run(t.Context(), []verify.Claim{claim}, verify.Env{Seed: 1, Full: full}, nil)
	if err != nil {
		t.Fatal(err)
	}
	if err := results[0].Err; err != nil {
		t.Fatal(err)
	}
	return results[0]
}
