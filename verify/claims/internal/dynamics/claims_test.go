package dynamics

import (
	"testing"

	"github.com/margincheck/margincheck/internal/evidence"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/theory"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
	"github.com/margincheck/margincheck/verify/claimtest"
)

func TestClaims(t *testing.T) { claimtest.Run(t, Claims()) }

// A planted fault proves nothing if its stand-in would fail anyway.
func TestStandInsPassWithoutTheirFlaws(t *testing.T) {
	c := cheapCase()
	s, err := verify.Converge(t.Context(), c.Problem, verify.Design{
		Dims: c.Quick.Dims, Resolution: c.Quick.Resolution, Alpha: evidence.Alpha,
		Sim:   sim.Options{Runs: c.Quick.Runs, Times: c.Times, Seed: 1},
		Limit: limitWithEtaSquared(1), Simulate: flawedChain{}.each, Bias: theory.Bias,
	})
	if err != nil || s.Verdict != verify.Pass {
		t.Errorf("study: verdict %s, error %v", s.Verdict, err)
	}
	checks, err := claim.On(sameLaw(3), flawedChain{}.each)(t.Context(), verify.Env{Seed: 1})
	if verdict := verify.Overall(checks); err != nil || verdict != verify.Pass {
		t.Errorf("engines: verdict %s, error %v", verdict, err)
	}
}
