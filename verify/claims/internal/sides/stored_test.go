package sides

import (
	"context"
	"slices"
	"testing"

	"github.com/margincheck/margincheck/verify"
)

func TestAStoredValueThatIsNotComputedFails(t *testing.T) {
	for _, values := range []Values{{}, {"entropy": "none"}, {"entropy": []float64{0}}} {
		solve := func(context.Context, []byte) (Values, error) { return values, nil }
		checks, err := Stored(t.Context(), 0, map[string]Solver{"beta_entropy": solve})
		passed := slices.ContainsFunc(checks, func(c verify.Check) bool { return c.Verdict == verify.Pass })
		if err != nil || len(checks) < 2 || passed {
			t.Errorf("%v: got %v, %v", values, checks, err)
		}
	}
}
