package stream

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/margincheck/margincheck/internal/policy/baseline"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/sim/stream"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
)

const zliobaite = "Žliobaitė, Bifet, Pfahringer and Holmes (2014)"

func uncertainty(strategy baseline.Strategy, budget float64) baseline.Uncertainty {
	return baseline.Uncertainty{
		Strategy: strategy, Budget: budget, Step: baseline.DefaultStep, Noise: baseline.DefaultNoise,
	}
}

func memoryClaim() verify.Claim {
	return verify.Claim{
		ID: "stream/memory-matches-engine", Source: derived,
		Statement: "Policies with memory buy and err alike on a Gaussian stream and in the reduced engine, at d = 8.",
		Sides:     [2]string{"epochs over vectors", "the reduced engine"},
		Test:      memoryTest(func(rule model.Adaptive) model.Adaptive { return rule }),
		Faults: []verify.Fault{{
			Name: "a selector that is never told of a mistake",
			Test: memoryTest(func(rule model.Adaptive) model.Adaptive { return untold{rule} }),
		}},
	}
}

type untold struct{ model.Adaptive }

func (u untold) Start(d int, r *rand.Rand) model.Selector {
	return untoldSelector{u.Adaptive.Start(d, r)}
}

type untoldSelector struct{ model.Selector }

func (u untoldSelector) Observe(queried, _ bool) { u.Selector.Observe(queried, false) }

func memoryTest(inStream func(model.Adaptive) model.Adaptive) verify.Test {
	return func(ctx context.Context, env verify.Env) (checks []verify.Check, _ error) {
		o := sim.Options{D: 8, Runs: check.ByTier(env, 5000, 80_000), Seed: check.Seed(env, "engine")}
		for _, rule := range []model.Adaptive{
			baseline.Halving{Patience: 3}, baseline.AdaptiveB{Beta: 0.1},
			uncertainty(baseline.Randomised, 0.3), uncertainty(baseline.Split, 0.2),
		} {
			p := model.Problem{Rule: model.Adatron{}, Adaptive: rule, Eta: 1, Q0: 1, M0: 0.2}
			streamed := p
			streamed.Adaptive = inStream(rule)
			both, err := againstEngine(ctx, env, p, streamed, o, check.ByTier(env, 0.16, 0.04),
				model.Queries, model.Mistakes)
			if err != nil {
				return nil, err
			}
			checks = append(checks, check.Prefixed(fmt.Sprint(rule), both)...)
		}
		return checks, nil
	}
}

// queryRate returns the share of the rows that a rule buys in one epoch over awkward data.
func queryRate(ctx context.Context, rows int, rule model.Adaptive, seed uint64) (float64, error) {
	data, err := stream.Prepare(awkwardData(seed, rows, 4), unitRows)
	if err != nil {
		return 0, err
	}
	learner := stream.Learner{Rule: model.Logistic{}, Eta: 0.01, Q0: 1e-4}
	run, err := stream.Epoch(ctx, data, stream.Method{Adaptive: rule}, learner, seed)
	return float64(run.Queries) / float64(rows), err
}

func budgetClaim() verify.Claim {
	return verify.Claim{
		ID: "stream/budget-holds", Source: zliobaite + "; the bound is derived here",
		Statement: "On any n rows, each uncertainty rule with budget B buys a share of at most (B + 0.01)(1 + 100/n).",
		Sides:     [2]string{"the bound", "epochs over noisy data"},
		Test:      budgetTest(1),
		Faults:    []verify.Fault{{Name: "a gate that opens at 1.2 B", Test: budgetTest(1.2)}},
	}
}

// The gate's memory a stays below 100B + 1, and the queries sum to aₙ + Σ aᵢ/100.
func budgetTest(overspend float64) verify.Test {
	const rows = 10_000
	return func(ctx context.Context, env verify.Env) (checks []verify.Check, _ error) {
		for _, strategy := range []baseline.Strategy{
			baseline.Fixed, baseline.Variable, baseline.Randomised, baseline.Split,
		} {
			for _, budget := range []float64{0.03, 0.3} {
				rate, err := queryRate(ctx, rows, uncertainty(strategy, budget*overspend), env.Seed)
				if err != nil {
					return nil, err
				}
				checks = append(checks, check.AtMost(fmt.Sprint(uncertainty(strategy, budget)),
					rate, (budget+0.01)*(1+100.0/rows), 0, "the bound holds on every draw"))
			}
		}
		return checks, nil
	}
}

func variableRateClaim() verify.Claim {
	balance := func(s float64) float64 { return math.Log1p(s) / (math.Log1p(s) - math.Log1p(-s)) }
	return verify.Claim{
		ID: "stream/variable-rate", Source: zliobaite + "; the rate is derived here",
		Statement: "With no budget, variable-uncertainty of step s buys the share " +
			"ln(1 + s)/ln((1 + s)/(1 − s)) of any data.",
		Sides: [2]string{"the formula", "epochs over noisy data"},
		Test:  variableRateTest(balance),
		Faults: []verify.Fault{
			{Name: "a rate of exactly one half", Test: variableRateTest(func(float64) float64 { return 0.5 })},
		},
	}
}

// After k queries in n rows θ = (1 − s)ᵏ(1 + s)ⁿ⁻ᵏ. The confidence lies from ½
// to 1, which holds θ from (1 − s)/2 to 1 + s, and so pins k.
func variableRateTest(rate func(step float64) float64) verify.Test {
	const rows = 20_000
	return func(ctx context.Context, env verify.Env) (checks []verify.Check, _ error) {
		for _, s := range []float64{0.01, 0.1, 0.5} {
			rule := uncertainty(baseline.Variable, 1)
			rule.Step = s
			got, err := queryRate(ctx, rows, rule, env.Seed)
			if err != nil {
				return nil, err
			}
			reach := math.Log(2/(1-s)) / math.Log((1+s)/(1-s)) / rows
			checks = append(checks, check.Close(rule.String(), got, rate(s), reach, "the range of θ, on every draw"))
		}
		return checks, nil
	}
}
