package dynamics

import (
	"fmt"
	"math"

	"github.com/margincheck/margincheck/internal/num/timegrid"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/theory"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

func singleRunClaim() verify.Claim {
	return claim.New(verify.Claim{
		ID: "limit/single-run", Source: paper,
		Statement: "Under inner:1 at d = 1000, m rises, q falls, and one run follows the ODE.",
		Sides:     [2]string{"the ODE and its predicted spread", "one run on d-dimensional vectors"},
	}, singleRun, 0, map[string]int{"output times shifted by one point": 1})
}

// singleRun compares each point of the run with the limit `lag` points earlier.
func singleRun(t *claim.T, lag int) {
	const d, visibleGap = 1000, 0.1
	p, times := paperCase(), append([]float64{0}, timegrid.Readable(10)...)
	limit := t.Limit(p, times...)
	spreads := claim.Must(theory.Fluctuations(t.Ctx, p, times))
	run := t.Ensemble(p, sim.Options{D: d, Runs: 1, Times: times, Engine: sim.Vector, Seed: t.Seed})
	for i := 1; i < len(times); i++ {
		at := fmt.Sprintf(" at t = %g", times[i])
		now, before, errs := limit.Points[i], limit.Points[i-1], limit.Errors[i]
		t.Add(
			check.Below("m has risen"+at, before.Overlap, now.Overlap, 2*errs.Overlap, "the error of the ODE"),
			check.Below("q has fallen"+at, now.Norm2, before.Norm2, 2*errs.Norm2, "the error of the ODE"))
		for _, q := range []model.Quantity{model.Overlap, model.Norm2, model.Error} {
			// The spread is known, not estimated, as if from endless runs. The bias is below 1/d.
			one := check.Sampled{
				Value: run.Mean[i].Get(q), SE: spreads[i].SD(q, d), Runs: math.MaxInt32, Systematic: 1.0 / d,
			}
			c := one.Agrees(q.String()+at, limit.Points[i-lag].Get(q), visibleGap)
			c.Reason = "5 predicted standard deviations of one run, plus 1/d for the bias"
			t.Add(c)
		}
	}
}
