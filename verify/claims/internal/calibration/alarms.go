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
		ID:        "calibration/false-alarms",
		Statement: "On drawn problems, a convergence study fails a correct theory at most once in 1000.",
		Source:    "derived here",
		Sides:     [2]string{"the stated chance", "verdicts over drawn problems and seeds"},
		Test:      countFailures(0),
		Faults:    []verify.Fault{{Name: "a tolerance of one standard error", Test: countFailures(0.32)}},
	}
}

// countFailures runs studies in which each check has this false-alarm chance, or 0 for the default.
func countFailures(alpha float64) verify.Test {
	return func(ctx context.Context, env verify.Env) ([]verify.Check, error) {
		problems, seeds := check.ByTier(env, 8, 300), check.ByTier(env, 48, 25)
		failures, err := eachTrial(ctx, env, problems, func(ctx context.Context, t trial) (failed []string, _ error) {
			t.design.Alpha = alpha
			for range seeds {
				t.design.Sim.Seed = t.source.Uint64()
				study, err := verify.Converge(ctx, t.problem, t.design)
				if err != nil {
					return nil, err
				}
				if study.Verdict == verify.Fail {
					failed = append(failed, t.String())
				}
			}
			return failed, nil
		})
		all := slices.Concat(failures...)
		c := seldom(fmt.Sprintf("studies that fail, of %d problems with %d seeds each", len(failures), seeds),
			len(all), len(failures)*seeds, evidence.RunAlpha, check.ByTier(env, 0.03, evidence.RunAlpha))
		if c.Verdict != verify.Pass && len(all) > 0 {
			c.Note = "the first is " + all[0]
		}
		return []verify.Check{c}, err
	}
}
