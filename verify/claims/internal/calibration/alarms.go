package calibration

import (
	"fmt"
	"slices"

	"github.com/margincheck/margincheck/internal/draw"
	"github.com/margincheck/margincheck/internal/evidence"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

// Each side is the false-alarm chance of one check, where 0 is the default.
var oneStandardError = map[string]float64{"a tolerance of one standard error": 0.32}

func falseAlarms() verify.Claim {
	return claim.New(verify.Claim{
		ID: "calibration/false-alarms", Source: claim.Derived,
		Statement: "A convergence study fails a correct theory at most once in 1000, " +
			"on drawn problems of which in the full tier a third are extreme.",
		Sides: [2]string{"the stated chance", "verdicts over drawn problems and seeds"},
	}, countFailures, 0, oneStandardError)
}

func countFailures(t *claim.T, alpha float64) {
	problems, seeds := check.ByTier(t.Env, 5, 200), check.ByTier(t.Env, 32, 25)
	drawn := check.ByTier(t.Env, ordinary, mixed) // The theory of an extreme problem can take seconds.
	seldomFail(t, problems, seeds, drawn, func(tr *trial) verify.Study {
		tr.design.Alpha, tr.design.Sim.Seed = alpha, tr.source.Uint64()
		return claim.Must(verify.Converge(t.Ctx, tr.problem, tr.design))
	})
}

func unequalRuns() verify.Claim {
	return claim.New(verify.Claim{
		ID: "calibration/unequal-runs", Source: claim.Derived,
		Statement: "Given only runs, from 20 to 200 at each d, and the values of their limit, " +
			"the judge fails a correct limit at most once in 1000.",
		Sides: [2]string{"the stated chance", "verdicts over drawn problems and seeds"},
	}, countBareFailures, 0, oneStandardError)
}

func countBareFailures(t *claim.T, alpha float64) {
	problems, seeds := check.ByTier(t.Env, 4, 200), check.ByTier(t.Env, 30, 60)
	seldomFail(t, problems, seeds, ordinary, func(tr *trial) verify.Study {
		series := tr.bareRuns(t, func() int { return draw.OneOf(tr.source.Float64, 20, 30, 50, 200) })
		return claim.Must(verify.Judge(series, 0, alpha))
	})
}

// seldomFail makes the study of each drawn problem with this many seeds, and checks how many fail.
func seldomFail(t *claim.T, problems, seeds int, drawn population, study func(*trial) verify.Study) {
	failures := eachTrial(t, problems, drawn, func(tr trial) (failed []string) {
		for range seeds {
			if s := study(&tr); s.Verdict == verify.Fail {
				worst := verify.Result{Checks: s.Checks}.Worst()
				failed = append(failed, fmt.Sprintf("%v: %s: %s", tr, worst.Name, worst.Note))
			}
		}
		return failed
	})
	all := slices.Concat(failures...)
	c := seldom(fmt.Sprintf("studies that fail, of %d problems with %d seeds each", len(failures), seeds),
		len(all), len(failures)*seeds, evidence.RunAlpha, check.ByTier(t.Env, 0.05, evidence.RunAlpha))
	if c.Verdict != verify.Pass && len(all) > 0 {
		c.Note = "the first is " + all[0]
	}
	t.Add(c)
}
