package stream

import "github.com/margincheck/margincheck/verify"

// Claims returns the claims of this area.
func Claims() []verify.Claim { return nil }
