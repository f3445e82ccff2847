package main

import (
	"slices"
	"strings"

	"github.com/margincheck/margincheck/internal/catalog"
)

// The policies that only some commands can run.
var (
	onlyInStream = []string{"bbq", "bbq-dogma", "dgs"}
	oracles      = []string{"myopic-cost", "myopic-budget"}
	withMemory   = []string{"adaptive-b", "halving", "fixed-uncertainty", "variable-uncertainty", "random-uncertainty", "split"}
)

// policyForms lists, for a command's help, the policies that a problem can hold, but for some.
func policyForms(without ...string) string {
	return strings.Join(slices.DeleteFunc(catalog.Policies(), func(form string) bool {
		name, _, _ := strings.Cut(form, ":")
		return slices.Contains(onlyInStream, name) || slices.Contains(without, name)
	}), " ")
}

// needsODE keeps the policies with memory out of a command's help.
func (c *command) needsODE() { c.Flag("policy").Usage = "query policy: " + policyForms(withMemory...) }
