package policies

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/margincheck/margincheck/internal/evidence"
	"github.com/margincheck/margincheck/internal/policy/baseline"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/theory"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
)

// counting is the formula abs(margin) < 1/(1 + queries), with its own count of the queries.
type counting struct{ step, queries float64 }

func (counting) Start(d int, _ *rand.Rand) model.Selector { return &counting{step: 1 / float64(d)} }

func (c *counting) Prob(s model.State, margin float64) float64 {
	return model.Inner{K: 1 / (1 + c.queries)}.Prob(s, margin)
}

func (c *counting) Observe(queried, _ bool) {
	if queried {
		c.queries += c.step
	}
}

func extrapolationClaim() verify.Claim {
	return verify.Claim{
		ID: "formula/extrapolated",
		Statement: "The interval that is extrapolated in d for a policy with memory holds its limit: " +
			"that of a formula if it counts its own queries, " +
			"and that of all for adaptive-b, whose bias falls as d^(-1/2).",
		Source: derived,
		Sides:  [2]string{"runs at three dimensions, extrapolated", "the ODE of the twin without memory"},
		Test: extrapolationTest(func(o verify.Order, _ verify.Row) (float64, float64) {
			return o.Extrapolated, o.Tolerance
		}),
		Faults: []verify.Fault{{Name: "the largest d taken for the limit", Test: extrapolationTest(
			func(_ verify.Order, last verify.Row) (float64, float64) { return last.Mean, 5 * last.SE })}},
	}
}

// extrapolationTest compares the ODE with the value and the tolerance that estimate reads from a study.
func extrapolationTest(estimate func(o verify.Order, last verify.Row) (value, tolerance float64)) verify.Test {
	return func(ctx context.Context, env verify.Env) (checks []verify.Check, _ error) {
		design := verify.Design{
			Dims:  check.ByTier(env, []int{50, 200, 800}, []int{200, 800, 3200}),
			Alpha: evidence.Alpha, Resolution: check.ByTier(env, 0.3, 0.08),
			Sim: sim.Options{
				Runs: check.ByTier(env, 1500, 20000), Times: []float64{1}, Seed: env.Seed, Workers: env.Workers,
			},
		}
		for _, twins := range []struct {
			name    string
			with    model.Adaptive
			without model.Policy
		}{
			{"counting", counting{}, compiled("abs(margin) < 1/(1 + queries)")},
			{"adaptive-b", baseline.AdaptiveB{Beta: 1}, model.All{}},
		} {
			limit, err := theory.Limit(ctx, problem(twins.without), design.Sim.Times)
			if err != nil {
				return nil, err
			}
			p := problem(nil)
			p.Adaptive = twins.with
			study, err := verify.Converge(ctx, p, design)
			if err != nil {
				return nil, err
			}
			for _, q := range []model.Quantity{model.Error, model.Queries, model.Cost} {
				o, rows := study.Order(q.String()), study.RowsOf(q.String())
				value, tolerance := estimate(o, rows[len(rows)-1])
				c := check.Close(fmt.Sprintf("%s of %s", q, twins.name), value, limit.Points[0].Get(q), tolerance,
					"5 standard errors, plus the distance to the other fits")
				c.Statistical = true
				if c.Verdict == verify.Pass || math.IsNaN(value) {
					c.Verdict, c.Note = o.Verdict, o.Note
				}
				checks = append(checks, c)
			}
		}
		return checks, nil
	}
}
