package dynamics

import (
	"testing"

	"github.com/margincheck/margincheck/theory"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/claims/internal/study"
	"github.com/margincheck/margincheck/verify/claimtest"
)

func TestClaims(t *testing.T) { claimtest.Run(t, Claims()) }

// A planted fault proves nothing if its stand-in would fail anyway.
func TestStandInsPassWithoutTheirFlaws(t *testing.T) {
	sound := study.Fault{Plant: func(d *verify.Design) {
		d.Limit, d.Simulate = limitWithEtaSquared(1), flawedChain{}.each
		d.Bias = theory.Bias
	}}
	s, err := cheapCase().Run(t.Context(), verify.Env{Seed: 1}, sound)
	if err != nil || s.Verdict != verify.Pass {
		t.Errorf("study: verdict %s, error %v", s.Verdict, err)
	}
	checks, err := sameLaw(3, flawedChain{}.each)(t.Context(), verify.Env{Seed: 1})
	if verdict := verify.Overall(checks); err != nil || verdict != verify.Pass {
		t.Errorf("engines: verdict %s, error %v", verdict, err)
	}
}
