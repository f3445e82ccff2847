// Package claim builds a claim from one test, which runs on the right side and then on each wrong one.
// It also holds the tests that several areas share.
package claim

import (
	"maps"
	"slices"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/verify"
)

// Derived is the source of a claim that no paper makes.
const Derived = "derived here"

// A Test compares a side, such as a formula, with an independent computation.
type Test[Side any] = func(*T, Side)

// New returns c with its test on the right side, and with a fault for each wrong side, in order of name.
func New[Side any](c verify.Claim, test Test[Side], right Side, wrong map[string]Side) verify.Claim {
	c.Test = On(test, right)
	for _, name := range slices.Sorted(maps.Keys(wrong)) {
		c.Faults = append(c.Faults, verify.Fault{Name: name, Test: On(test, wrong[name])})
	}
	return c
}

// A Change is a side that alters the problem which one computation sees.
type Change = func(*model.Problem)

// Unchanged is the right side among Changes.
func Unchanged(*model.Problem) {}

// EtaTimes multiplies the learning rate.
func EtaTimes(factor float64) Change { return func(p *model.Problem) { p.Eta *= factor } }
