package verify_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/margincheck/margincheck/verify"
)

func claimOf(checks []verify.Check, err error) verify.Claim {
	return verify.Claim{Test: func(context.Context, verify.Env) ([]verify.Check, error) { return checks, err }}
}

func runOne(t *testing.T, claim verify.Claim) verify.Result {
	t.Helper()
	results, err := verify.Run(t.Context(), []verify.Claim{claim}, verify.Env{}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return results[0]
}

func TestAVerdictFollowsFromTheNumbers(t *testing.T) {
	nan, inf := math.NaN(), math.Inf(1)
	for want, checks := range map[verify.Verdict][]verify.Check{
		pass: {
			{Got: 1, Want: 1, Tolerance: 1e-9}, {Verdict: pass},
			{Got: -5, OneSided: true}, {Got: 2, Want: 3, Tolerance: 1},
		},
		unresolved: {{Got: 1, Tolerance: 2, Verdict: unresolved}, {Got: 9, Tolerance: inf, Verdict: unresolved}},
		fail: {
			{}, {Got: nan, Verdict: pass}, {Want: nan, Tolerance: inf, Verdict: unresolved},
			{Got: inf, Want: inf, Verdict: pass},
			{Tolerance: nan, Verdict: unresolved}, {Tolerance: inf, Verdict: pass},
			{Got: -inf, OneSided: true, Verdict: pass},
			{Got: -5, Tolerance: 1, Verdict: pass}, {Got: 5, Tolerance: 1, Verdict: unresolved},
			{Verdict: fail}, {Verdict: "fine"},
		},
	} {
		for _, c := range checks {
			r := runOne(t, claimOf([]verify.Check{{Name: "sound"}, c}, nil))
			if r.Verdict != want || r.Checks[1].Verdict != want || verify.Overall([]verify.Check{c}) != want {
				t.Errorf("%+v: got %s, want %s", c, r.Verdict, want)
			}
		}
	}
}

func TestAClaimThatComparesNothingFails(t *testing.T) {
	for name, claim := range map[string]verify.Claim{
		"no checks": claimOf(nil, nil),
		"an error":  claimOf([]verify.Check{{Name: "sound"}}, errors.New("broken")),
		"a crash":   {},
	} {
		if r := runOne(t, claim); r.Verdict != fail || (r.Err == nil) != (name == "no checks") {
			t.Errorf("%s: verdict %s, error %v", name, r.Verdict, r.Err)
		}
	}
}

func TestTheWorstCheck(t *testing.T) {
	for _, checks := range [][]verify.Check{
		{{Got: 0.9, Tolerance: 1}, {Name: "worst", Tolerance: 1, Verdict: unresolved}},
		{{Tolerance: 1, Verdict: unresolved}, {Name: "worst", Tolerance: 1, Verdict: fail}},
		{{Got: 1, Tolerance: 5}, {Name: "worst", Got: -0.3, Tolerance: 1}},
		{{Name: "exact"}, {Name: "worst", Got: 0.1, Tolerance: 1}, {Got: -9, Tolerance: 1, OneSided: true}},
		{{Got: -9, Tolerance: 1, OneSided: true}, {Name: "worst"}},
	} {
		if got := runOne(t, claimOf(checks, nil)).Worst(); got.Name != "worst" {
			t.Errorf("got %+v of %+v", got, checks)
		}
	}
	if got := (verify.Result{}).Worst(); got != (verify.Check{}) {
		t.Errorf("got %+v of no checks", got)
	}
}

func TestARunHoldsAtMost4000StatisticalChecks(t *testing.T) {
	half := claimOf(slices.Repeat([]verify.Check{{Statistical: true}, {Name: "not statistical"}}, 2000), nil)
	claims, reported := []verify.Claim{half, half}, 0
	_, err := verify.Run(t.Context(), claims, verify.Env{}, func(verify.Result) { reported++ })
	if err != nil || reported != 2 {
		t.Errorf("got %v, and %d results", err, reported)
	}
	claims = append(claims, claimOf([]verify.Check{{Statistical: true}}, nil))
	_, err = verify.Run(t.Context(), claims, verify.Env{}, nil)
	if err == nil || !strings.Contains(err.Error(), "4001 statistical checks ran") {
		t.Errorf("got %v", err)
	}
}
