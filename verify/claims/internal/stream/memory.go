package stream

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/margincheck/margincheck/internal/policy/baseline"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/sim/stream"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

const zliobaite = "Žliobaitė, Bifet, Pfahringer and Holmes (2014)"

func uncertainty(strategy baseline.Strategy, budget float64) baseline.Uncertainty {
	return baseline.Uncertainty{
		Strategy: strategy, Budget: budget, Step: baseline.DefaultStep, Noise: baseline.DefaultNoise,
	}
}

func memoryClaim() verify.Claim {
	return claim.New(verify.Claim{
		ID: "stream/memory-matches-engine", Source: claim.Derived,
		Statement: "Policies with memory buy and err alike on a Gaussian stream and in the reduced engine, at d = 8.",
		Sides:     [2]string{"epochs over vectors", "the reduced engine"},
	}, memoryTest, claim.Unchanged, map[string]claim.Change{
		"a selector that is never told of a mistake": func(p *model.Problem) { p.Adaptive = untold{p.Adaptive} },
	})
}

type untold struct{ model.Adaptive }

func (u untold) Start(d int, r *rand.Rand) model.Selector {
	return untoldSelector{u.Adaptive.Start(d, r)}
}

type untoldSelector struct{ model.Selector }

func (u untoldSelector) Observe(queried, _ bool) { u.Selector.Observe(queried, false) }

func memoryTest(t *claim.T, inStream claim.Change) {
	o := sim.Options{D: 8, Runs: check.ByTier(t.Env, 5000, 80_000), Seed: check.Seed(t.Env, "engine")}
	for _, rule := range []model.Adaptive{
		baseline.Halving{Patience: 3}, baseline.AdaptiveB{Beta: 0.1},
		uncertainty(baseline.Randomised, 0.3), uncertainty(baseline.Split, 0.2),
	} {
		p := model.Problem{Rule: model.Adatron{}, Adaptive: rule, Eta: 1, Q0: 1, M0: 0.2}
		againstEngine(t.Under("%v", rule), p, inStream, o, check.ByTier(t.Env, 0.16, 0.04),
			model.Queries, model.Mistakes)
	}
}

// queryRate returns the share of the rows that a rule buys in one epoch over awkward data.
func queryRate(t *claim.T, rows int, rule model.Adaptive) float64 {
	data := claim.Must(stream.Prepare(awkwardData(t.Seed, rows, 4), unitRows))
	learner := stream.Learner{Rule: model.Logistic{}, Eta: 0.01, Q0: 1e-4}
	run := claim.Must(stream.Epoch(t.Ctx, data, stream.Method{Adaptive: rule}, learner, t.Seed))
	return float64(run.Queries) / float64(rows)
}

func budgetClaim() verify.Claim {
	return claim.New(verify.Claim{
		ID: "stream/budget-holds", Source: zliobaite + "; the bound is derived here",
		Statement: "On any n rows, each uncertainty rule with budget B buys a share of at most (B + 0.01)(1 + 100/n).",
		Sides:     [2]string{"the bound", "epochs over noisy data"},
	}, budgetTest, 1, map[string]float64{"a gate that opens at 1.2 B": 1.2})
}

// The gate's memory a stays below 100B + 1, and the queries sum to aₙ + Σ aᵢ/100.
func budgetTest(t *claim.T, overspend float64) {
	const rows = 10_000
	for _, strategy := range []baseline.Strategy{
		baseline.Fixed, baseline.Variable, baseline.Randomised, baseline.Split,
	} {
		for _, budget := range []float64{0.03, 0.3} {
			rate := queryRate(t, rows, uncertainty(strategy, budget*overspend))
			t.Add(check.AtMost(fmt.Sprint(uncertainty(strategy, budget)),
				rate, (budget+0.01)*(1+100.0/rows), 0, "the bound holds on every draw"))
		}
	}
}

func variableRateClaim() verify.Claim {
	balance := func(s float64) float64 { return math.Log1p(s) / (math.Log1p(s) - math.Log1p(-s)) }
	return claim.New(verify.Claim{
		ID: "stream/variable-rate", Source: zliobaite + "; the rate is derived here",
		Statement: "With no budget, variable-uncertainty of step s buys the share " +
			"ln(1 + s)/ln((1 + s)/(1 − s)) of any data.",
		Sides: [2]string{"the formula", "epochs over noisy data"},
	}, variableRateTest, balance, map[string]func(float64) float64{
		"a rate of exactly one half": func(float64) float64 { return 0.5 },
	})
}

// After k queries in n rows θ = (1 − s)ᵏ(1 + s)ⁿ⁻ᵏ. The confidence lies from ½
// to 1, which holds θ from (1 − s)/2 to 1 + s, and so pins k.
func variableRateTest(t *claim.T, rate func(step float64) float64) {
	const rows = 20_000
	for _, s := range []float64{0.01, 0.1, 0.5} {
		rule := uncertainty(baseline.Variable, 1)
		rule.Step = s
		got := queryRate(t, rows, rule)
		reach := math.Log(2/(1-s)) / math.Log((1+s)/(1-s)) / rows
		t.Add(check.Close(rule.String(), got, rate(s), reach, "the range of θ, on every draw"))
	}
}
