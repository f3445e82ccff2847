package main

import (
	"strings"

	"github.com/margincheck/margincheck/internal/catalog"
)

// policyForms lists, for a command's help, the policies that a problem can hold, except those of some kinds.
func policyForms(without ...catalog.Kind) string {
	kinds := catalog.Plain | catalog.Oracle | catalog.Memory
	for _, kind := range without {
		kinds &^= kind
	}
	return strings.Join(catalog.Forms(kinds), " ")
}

// needsODE keeps the policies without an ODE out of a command's help.
func (c *command) needsODE() { c.Flag("policy").Usage = "query policy: " + policyForms(catalog.Memory) }
