package view

import (
	"errors"
	"regexp"
	"strings"
	"testing"

	"github.com/margincheck/margincheck/internal/evidence"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/claims"
)

func TestEveryAreaHasASubject(t *testing.T) {
	for _, c := range claims.All() {
		if area, _, _ := strings.Cut(c.ID, "/"); areaSubjects[area] == "" || len(areaSubjects[area]) > 45 {
			t.Errorf("%s: its area needs a short line in areaSubjects", c.ID)
		}
	}
}

func TestFirstScreenHidesOnlyPasses(t *testing.T) {
	result := func(id string, verdict verify.Verdict) verify.Result {
		return verify.Result{Claim: verify.Claim{ID: id}, Verdict: verdict,
			Checks: []verify.Check{{Name: "x", Got: 2, Want: 1, Verdict: verdict}}}
	}
	results := []verify.Result{
		result("laws/wrong", verify.Fail), result("rate/noisy", verify.Unresolved), result("laws/right", verify.Pass),
		{Claim: verify.Claim{ID: "bounds/broken"}, Verdict: verify.Fail, Err: errors.New("crashed")},
	}
	results[0].Checks[0].Headline = &evidence.Headline{
		Title: "A law", Dims: []int{4,
			8}, Rows: []evidence.Trend{{Name: "level", Got: []float64{2.5, 2}, SE: []float64{0.1, 0.1}, Want: 1}},
	}
	var screen strings.Builder
	r := ClaimResults(results, false, false)
	if err := r.Write(&screen, "table"); err != nil || r.Verdict != verify.Fail ||
		strings.Contains(screen.String(), "laws/right") {
		t.Errorf("error %v, verdict %s:\n%s", err, r.Verdict, &screen)
	}
	for _, want := range []string{
		`laws/ +1 of 2 +fail`, `rate/ +0 of 1 +unresolved`, `A law \(laws/wrong: fail\)`,
		`level +2.5\(1\) +2.0\(1\) +1\n`,
		`laws/wrong: fail: x is 2 against 1`, `rate/noisy: unresolved`, `bounds/broken could not run: crashed`,
		`1 passed, 2 failed, 1 unresolved`,
	} {
		if !regexp.MustCompile(want).MatchString(screen.String()) {
			t.Errorf("no %s in:\n%s", want, &screen)
		}
	}
}
