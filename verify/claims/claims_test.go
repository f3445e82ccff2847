package claims_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/margincheck/margincheck/verify/claims"
)

// Each area's own test runs its claims and their faults.
func TestEveryClaimIsComplete(t *testing.T) {
	wellFormed, seen := regexp.MustCompile(`^[a-z]+(/[a-z0-9.-]+)+$`), map[string]bool{}
	for _, c := range claims.All() {
		if !wellFormed.MatchString(c.ID) || seen[c.ID] {
			t.Errorf("the id %q is malformed, or used twice", c.ID)
		}
		seen[c.ID] = true
		if !strings.HasSuffix(c.Statement, ".") || c.Source == "" || c.Sides[0] == "" || c.Sides[1] == "" ||
			c.Test == nil {
			t.Errorf("%s needs a sentence, a source, two sides and a test", c.ID)
		}
		if len(c.Faults) == 0 {
			t.Errorf("%s has no planted fault", c.ID)
		}
	}
}
