package calibration

import (
	"context"
	"fmt"
	"slices"

	"github.com/margincheck/margincheck/internal/evidence"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
)

func falseAlarms() verify.Claim {
	return verify.Claim{
		ID: "calibration/false-alarms",
		Statement: "A convergence study fails a correct theory at most once in 1000, " +
			"on drawn problems of which in the full tier a third are extreme.",
		Source: "derived here",
		Sides:  [2]string{"the stated chance", "verdicts over drawn problems and seeds"},
		Test:   countFailures(0),
		Faults: []verify.Fault{{Name: "a tolerance of one standard error", Test: countFailures(0.32)}},
	}
}

// countFailures runs studies in which each check has this false-alarm chance, or 0 for the default.
func countFailures(alpha float64) verify.Test {
	return func(ctx context.Context, env verify.Env) ([]verify.Check, error) {
		problems, seeds := check.ByTier(env, 5, 200), check.ByTier(env, 32, 25)
		drawn := check.ByTier(env, ordinary, mixed) // The theory of an extreme problem can take seconds.
		failures, err := eachTrial(ctx, env, problems, drawn, func(ctx context.Context, t trial) ([]string, error) {
			t.design.Alpha = alpha
			return t.failures(seeds, func() (verify.Study, error) {
				t.design.Sim.Seed = t.source.Uint64()
				return verify.Converge(ctx, t.problem, t.design)
			})
		})
		return seldomFail(failures, seeds, check.ByTier(env, 0.05, evidence.RunAlpha)), err
	}
}

// failures makes a study this many times, and describes each that fails.
func (t *trial) failures(times int, study func() (verify.Study, error)) (failed []string, _ error) {
	for range times {
		s, err := study()
		if err != nil {
			return nil, err
		}
		if s.Verdict == verify.Fail {
			worst := verify.Result{Checks: s.Checks}.Worst()
			failed = append(failed, fmt.Sprintf("%v: %s: %s", t, worst.Name, worst.Note))
		}
	}
	return failed, nil
}

// seldomFail checks the failures of each problem, whose study was made with this many seeds.
func seldomFail(failures [][]string, seeds int, resolution float64) []verify.Check {
	all := slices.Concat(failures...)
	c := seldom(fmt.Sprintf("studies that fail, of %d problems with %d seeds each", len(failures), seeds),
		len(all), len(failures)*seeds, evidence.RunAlpha, resolution)
	if c.Verdict != verify.Pass && len(all) > 0 {
		c.Note = "the first is " + all[0]
	}
	return []verify.Check{c}
}
