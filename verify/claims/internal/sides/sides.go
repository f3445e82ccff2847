// Package sides builds a claim from one test, run on the right side and then on each wrong one.
package sides

import (
	"context"
	"maps"
	"slices"

	"github.com/margincheck/margincheck/internal/num/stats"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
)

// A Test compares a side, such as a formula, with an independent computation.
type Test[Side any] = func(context.Context, verify.Env, Side) ([]verify.Check, error)

// Claim returns c with its test on the right side, and with a fault for each wrong side, in order of name.
func Claim[Side any](c verify.Claim, test Test[Side], right Side, wrong map[string]Side) verify.Claim {
	on := func(side Side) verify.Test {
		return func(ctx context.Context, env verify.Env) ([]verify.Check, error) { return test(ctx, env, side) }
	}
	c.Test = on(right)
	for _, name := range slices.Sorted(maps.Keys(wrong)) {
		c.Faults = append(c.Faults, verify.Fault{Name: name, Test: on(wrong[name])})
	}
	return c
}

// Mean returns the mean of one figure over independent runs.
func Mean[Run any](runs []Run, figure func(Run) float64) check.Sampled {
	var m stats.Moments
	for _, run := range runs {
		m.Add(figure(run))
	}
	return check.MeanOf(m)
}
