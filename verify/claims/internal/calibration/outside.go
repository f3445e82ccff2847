package calibration

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/margincheck/margincheck/internal/draw"
	"github.com/margincheck/margincheck/internal/evidence"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
)

// These claims hand the judge bare runs, as the command judge does: it knows nothing of their problem.

func unequalRuns() verify.Claim {
	return verify.Claim{
		ID: "calibration/unequal-runs",
		Statement: "Given only runs, from 20 to 200 at each d, and the values of their limit, " +
			"the judge fails a correct limit at most once in 1000.",
		Source: "derived here",
		Sides:  [2]string{"the stated chance", "verdicts over drawn problems and seeds"},
		Test:   countBareFailures(0),
		Faults: []verify.Fault{{Name: "a tolerance of one standard error", Test: countBareFailures(0.32)}},
	}
}

func countBareFailures(alpha float64) verify.Test {
	return func(ctx context.Context, env verify.Env) ([]verify.Check, error) {
		problems, seeds := check.ByTier(env, 4, 200), check.ByTier(env, 30, 60)
		failures, err := eachTrial(ctx, env, problems, ordinary, func(ctx context.Context, t trial) ([]string, error) {
			return t.failures(seeds, func() (verify.Study, error) {
				series, err := t.bareRuns(ctx, func() int { return draw.OneOf(t.source.Float64, 20, 30, 50, 200) })
				if err != nil {
					return verify.Study{}, err
				}
				return verify.Judge(series, 0, alpha)
			})
		})
		return seldomFail(failures, seeds, check.ByTier(env, 0.05, evidence.RunAlpha)), err
	}
}

// bareRuns returns a series for each quantity, with the value of its limit, at a time that every dimension reaches.
func (t *trial) bareRuns(ctx context.Context, runs func() int) ([]verify.Series, error) {
	o := t.design.Sim
	o.Times, o.Seed = []float64{math.Ceil(2*o.Times[0]) / 2}, t.source.Uint64()
	limit, err := t.design.Limit(ctx, t.problem, o.Times)
	if err != nil {
		return nil, err
	}
	var series []verify.Series
	for _, q := range model.Quantities() {
		predicted := verify.Prediction{Value: limit.Points[0].Get(q), Error: limit.Errors[0].Get(q)}
		series = append(series, verify.Series{Name: q.String(), T: o.Times[0], Limit: &predicted})
	}
	for _, o.D = range t.design.Dims {
		o.Runs = runs()
		err := sim.Each(ctx, t.problem, o, func(_ int, run []model.Point) error {
			for _, q := range model.Quantities() {
				series[q].Add(o.D, run[0].Get(q))
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(series, func(s verify.Series) bool { return math.IsNaN(s.Limit.Value) }), nil
}

func coverage() verify.Claim {
	return verify.Claim{
		ID: "calibration/coverage",
		Statement: "The 95% interval of a limit that is extrapolated from runs alone holds the true limit 95% of " +
			"the time.",
		Source:   "derived here",
		Sides:    [2]string{"intervals from runs at d = 100, 400 and 1600", "the ODE, on drawn problems"},
		FullOnly: true,
		Test:     countUncovered(1),
		Faults:   []verify.Fault{{Name: "intervals a third as wide", Test: countUncovered(1. / 3)}},
	}
}

// countUncovered tests intervals that are this many times as wide as they should be. Each study supplies
// one interval, of a drawn quantity, so that the misses are independent.
func countUncovered(width float64) verify.Test {
	return func(ctx context.Context, env verify.Env) ([]verify.Check, error) {
		const problems, seeds = 100, 6
		found, err := eachTrial(ctx, env, problems, ordinary, func(ctx context.Context, t trial) (tally, error) {
			counts := tally{}
			t.design.Dims = []int{100, 400, 1600}
			for range seeds {
				series, err := t.bareRuns(ctx, func() int { return 100 })
				if err != nil {
					return nil, err
				}
				s := draw.OneOf(t.source.Float64, series...)
				limit := *s.Limit
				s.Limit = nil
				study, err := verify.Judge([]verify.Series{s}, 0, 0)
				if err != nil {
					return nil, err
				}
				if o := study.Orders[0]; !math.IsNaN(o.Extrapolated) {
					half := width * (o.ExtrapolatedHigh - o.Extrapolated)
					counts[check.Close("", o.Extrapolated, limit.Value, half+limit.Error, "").Verdict]++
				}
			}
			return counts, nil
		})
		var missed, held int
		for _, counts := range found {
			missed, held = missed+counts[verify.Fail], held+counts[verify.Pass]
		}
		name := fmt.Sprintf("intervals that miss, of %d", missed+held)
		return []verify.Check{seldom(name, missed, missed+held, 0.05, 0.08)}, err
	}
}
