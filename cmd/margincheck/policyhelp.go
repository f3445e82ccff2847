package main

import (
	"strings"

	"github.com/margincheck/margincheck/internal/catalog"
)

// problemPolicies are the kinds of policy that a problem can hold.
const problemPolicies = catalog.Plain | catalog.Oracle | catalog.Memory

// policyForms lists the policies of some kinds, for a command's help.
func policyForms(kinds catalog.Kind) string { return strings.Join(catalog.Forms(kinds), " ") }

// needsODE keeps the policies without an ODE out of a command's help.
func (c *command) needsODE() {
	c.Flag("policy").Usage = "query policy: " + policyForms(catalog.Plain|catalog.Oracle)
}
