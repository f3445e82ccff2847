package claim

import (
	"errors"
	"slices"
	"testing"

	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
)

func TestAStoredValueThatIsNotComputedFails(t *testing.T) {
	stored := func(t *T, fields Fields) {
		t.Stored(0, map[string]Solver{"beta_entropy": func(*T, []byte) Fields { return fields }})
	}
	for _, fields := range []Fields{{}, {"entropy": "none"}, {"entropy": []float64{0}}} {
		checks, err := On(stored, fields)(t.Context(), verify.Env{})
		passed := slices.ContainsFunc(checks, func(c verify.Check) bool { return c.Verdict == verify.Pass })
		if err != nil || len(checks) < 2 || passed {
			t.Errorf("%v: got %v, %v", fields, checks, err)
		}
	}
}

// The comparisons before an error, or a crash, must not make a pass.
func TestAClaimThatStopsEarlyFails(t *testing.T) {
	broken := errors.New("broken")
	test := func(t *T, stop func()) {
		t.Under("part %d", 1).Add(check.Close("equal", 1, 1, 0, "exact"))
		stop()
	}
	results, err := verify.Run(t.Context(), []verify.Claim{
		{Test: On(test, func() {})},
		{Test: On(test, func() { Require(broken) })},
		{Test: On(test, func() { panic("a bug") })},
	}, verify.Env{}, nil)
	if err != nil {
		t.Fatal(err)
	}
	if r := results[0]; r.Verdict != verify.Pass || r.Checks[0].Name != "part 1: equal" {
		t.Errorf("a whole test: %+v", r)
	}
	if r := results[1]; r.Verdict != verify.Fail || !errors.Is(r.Err, broken) {
		t.Errorf("an error: %+v", r)
	}
	if r := results[2]; r.Verdict != verify.Fail || r.Err == nil {
		t.Errorf("a crash: %+v", r)
	}
}
