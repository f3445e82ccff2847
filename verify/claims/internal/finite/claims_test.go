package finite

import (
	"testing"

	"github.com/margincheck/margincheck/verify/claimtest"
)

func TestClaims(t *testing.T) { claimtest.Run(t, Claims()) }
