package dynamics

import (
	"context"
	"fmt"
	"math"

	"github.com/margincheck/margincheck/internal/num/timegrid"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/theory"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
)

func singleRunClaim() verify.Claim {
	return verify.Claim{
		ID:        "limit/single-run",
		Statement: "Under inner:1 at d = 1000, m rises, q falls, and one run follows the ODE.",
		Source:    paper,
		Sides:     [2]string{"the ODE and its predicted spread", "one run on d-dimensional vectors"},
		Test:      singleRun(0),
		Faults:    []verify.Fault{{Name: "output times shifted by one point", Test: singleRun(1)}},
	}
}

// singleRun compares each point of the run with the limit `lag` points earlier.
func singleRun(lag int) verify.Test {
	return func(ctx context.Context, env verify.Env) (checks []verify.Check, _ error) {
		const d, visibleGap = 1000, 0.1
		p, times := paperCase(), append([]float64{0}, timegrid.Readable(10)...)
		limit, err := theory.Limit(ctx, p, times)
		if err != nil {
			return nil, err
		}
		spreads, err := theory.Fluctuations(ctx, p, times)
		if err != nil {
			return nil, err
		}
		run, err := sim.Ensemble(ctx, p, sim.Options{D: d, Runs: 1, Times: times, Engine: sim.Vector, Seed: env.Seed})
		if err != nil {
			return nil, err
		}
		for i := 1; i < len(times); i++ {
			at := fmt.Sprintf(" at t = %g", times[i])
			now, before, errs := limit.Points[i], limit.Points[i-1], limit.Errors[i]
			checks = append(checks,
				check.Below("m has risen"+at, before.Overlap, now.Overlap, 2*errs.Overlap, "the error of the ODE"),
				check.Below("q has fallen"+at, now.Norm2, before.Norm2, 2*errs.Norm2, "the error of the ODE"))
			for _, q := range []model.Quantity{model.Overlap, model.Norm2, model.Error} {
				// The spread is known, not estimated, as if from endless runs. The bias is below 1/d.
				one := check.Sampled{
					Value: run.Mean[i].Get(q), SE: spreads[i].SD(q, d), Runs: math.MaxInt32, Systematic: 1.0 / d,
				}
				c := one.Agrees(q.String()+at, limit.Points[i-lag].Get(q), visibleGap)
				c.Reason = "5 predicted standard deviations of one run, plus 1/d for the bias"
				checks = append(checks, c)
			}
		}
		return checks, nil
	}
}
