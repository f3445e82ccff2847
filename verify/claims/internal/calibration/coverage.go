package calibration

import (
	"fmt"
	"math"

	"github.com/margincheck/margincheck/internal/draw"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

func coverage() verify.Claim {
	return claim.New(verify.Claim{
		ID: "calibration/coverage", Source: claim.Derived, FullOnly: true,
		Statement: "The 95% interval of a limit that is extrapolated from runs alone holds the true limit 95% of " +
			"the time.",
		Sides: [2]string{"intervals from runs at d = 100, 400 and 1600", "the ODE, on drawn problems"},
	}, countUncovered, 1, map[string]float64{"intervals a third as wide": 1. / 3})
}

// countUncovered tests intervals that are this many times as wide as they should be. Each study supplies
// one interval, of a drawn quantity, so that the misses are independent.
func countUncovered(t *claim.T, width float64) {
	const problems, seeds = 100, 6
	found := eachTrial(t, problems, ordinary, func(tr trial) tally {
		counts := tally{}
		tr.design.Dims = []int{100, 400, 1600}
		for range seeds {
			s := draw.OneOf(tr.source.Float64, tr.bareRuns(t, func() int { return 100 })...)
			limit := *s.Limit
			s.Limit = nil
			if o := claim.Must(verify.Judge([]verify.Series{s}, 0, 0)).Orders[0]; !math.IsNaN(o.Extrapolated) {
				half := width * (o.ExtrapolatedHigh - o.Extrapolated)
				counts[check.Close("", o.Extrapolated, limit.Value, half+limit.Error, "").Verdict]++
			}
		}
		return counts
	})
	var missed, held int
	for _, counts := range found {
		missed, held = missed+counts[verify.Fail], held+counts[verify.Pass]
	}
	t.Add(seldom(fmt.Sprintf("intervals that miss, of %d", missed+held), missed, missed+held, 0.05, 0.08))
}
