package policies

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/margincheck/margincheck/internal/policy/formula"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/theory"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
	"github.com/margincheck/margincheck/verify/claims/internal/study"
)

func convergenceClaim() verify.Claim {
	const text = "queries < %g ? abs(margin) < 3/(1+t) : exp(-abs(margin))"
	wrongSwitch := func(p *model.Problem) { p.Policy = compiled(fmt.Sprintf(text, 1.25)) }
	return study.Case{
		Problem: problem(compiled(fmt.Sprintf(text, 1.0))), Times: []float64{2.5},
		Quick: study.Size{Dims: []int{40, 160, 640}, Runs: 1000, Resolution: 0.1},
		Full:  study.Size{Dims: []int{100, 400, 1600}, Runs: 20000, Resolution: 0.02},
	}.Claim(verify.Claim{
		ID:        "formula/converges",
		Statement: "SGD concentrates on the ODE of a formula that jumps in the margin and in the state.",
		Source:    derived,
	}, study.WrongProblem("the switch at 1.25 for 1", wrongSwitch), study.WrongEta(10))
}

// Queries speed up at Q = 0.5, so a run that gets there early gains on the rest.
const slowThenFast = "queries < 0.5 ? 0.4 : 0.9"

func spreadClaim() verify.Claim {
	test := func(predictedFrom string) verify.Test {
		return spreadTest(problem(compiled(slowThenFast)), problem(compiled(predictedFrom)),
			study.Size{Runs: 4000, Resolution: 0.15}, study.Size{Runs: 50000, Resolution: 0.04})
	}
	return verify.Claim{
		ID:        "formula/spread",
		Statement: "After a jump in the state the spread of SGD is the predicted one, to 15% (full tier: 4%).",
		Source:    derived,
		Sides:     [2]string{"the covariance equation, with a saltation matrix", "the standard deviation of SGD"},
		Test:      test(slowThenFast),
		// This has the same limit, but every run switches at once.
		Faults: []verify.Fault{{Name: "no saltation matrix", Test: test("t < 1.25 ? 0.4 : 0.9")}},
	}
}

// spreadTest compares the runs of one problem with the spread that is predicted from another.
func spreadTest(p, predictedFrom model.Problem, quick, full study.Size) verify.Test {
	return func(ctx context.Context, env verify.Env) ([]verify.Check, error) {
		size := check.ByTier(env, quick, full)
		o := sim.Options{
			D: check.ByTier(env, 300, 1000), Runs: size.Runs, Times: []float64{2}, Seed: env.Seed, Workers: env.Workers,
		}
		predicted, err := theory.Fluctuations(ctx, predictedFrom, o.Times)
		if err != nil {
			return nil, err
		}
		return study.Spread{Problem: p, Sim: o, Smaller: 5, Resolution: size.Resolution}.Against(ctx, predicted[0], 1)
	}
}

// clipped is a formula as an engine would run it that kept the reach of t = 25 for ever.
type clipped struct{ *formula.Policy }

func (p clipped) Reach(model.State) (margin, until float64) { return 0.012, math.Inf(1) }

func (p clipped) Prob(s model.State, margin float64) float64 {
	if reach, _ := p.Reach(s); math.Abs(margin) > reach {
		return 0
	}
	return p.Policy.Prob(s, margin)
}

func reachClaim() verify.Claim {
	return verify.Claim{
		ID:        "formula/reach",
		Statement: "Skipping the samples beyond a formula's reach does not change the distribution of a run.",
		Source:    derived,
		Sides:     [2]string{"the event engine, with the reach from interval arithmetic", "the reduced engine"},
		Test:      reachTest(intact),
		Faults: []verify.Fault{
			{
				Name: "a reach that is never renewed",
				Test: reachTest(func(p *formula.Policy) model.Policy { return clipped{p} }),
			},
		},
	}
}

// reachTest starts near the teacher, so that nearly every sample is skipped. The
// band widens with time, which a reach that held too long would miss.
func reachTest(spoil spoiler) verify.Test {
	return func(ctx context.Context, env verify.Env) ([]verify.Check, error) {
		policy := compiled("abs(margin - 0.002) < 0.0002*t")
		counts := func(policy model.Policy, engine sim.Engine) (queries []float64, _ error) {
			p := problem(policy)
			p.M0 = 0.9999
			o := sim.Options{
				D: 20, Runs: check.ByTier(env, 700, 10000), Times: []float64{100},
				Engine: engine, Seed: check.Seed(env, string(engine)), Workers: env.Workers,
			}
			err := sim.Each(ctx, p, o, func(_ int, run []model.Point) error {
				queries = append(queries, run[0].Queries)
				return nil
			})
			return queries, err
		}
		skipping, err := counts(spoil(policy), sim.Event)
		stepping, other := counts(policy, sim.Reduced)
		if err := cmp.Or(err, other); err != nil {
			return nil, err
		}
		return []verify.Check{check.SameLaw("queries", skipping, stepping, check.ByTier(env, 0.3, 0.08))}, nil
	}
}
