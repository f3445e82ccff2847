package control

import (
	"testing"

	"github.com/margincheck/margincheck/internal/checktest"
)

func TestClaims(t *testing.T) { checktest.Claims(t, Claims()) }
