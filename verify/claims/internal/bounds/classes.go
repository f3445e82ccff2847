package bounds

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/internal/num/stats"
	"github.com/margincheck/margincheck/internal/oracle/holdout"
	pac "github.com/margincheck/margincheck/theory/bounds"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
	"github.com/margincheck/margincheck/verify/claims/internal/sides"
)

// labelNoise is the chance that a label is flipped, in the claims about classes.
const labelNoise = 0.1

func classClaims() []verify.Claim {
	return []verify.Claim{
		sides.Claim(verify.Claim{
			ID: "bounds/finite-class", Source: pacTheory,
			Statement: "With probability 1 − δ, every member of a class F has R ≤ R̂ + √((ln |F| + ln(1/δ))/(2n)).",
			Sides:     [2]string{"the bound", "the worst gap among random half-spaces"},
		}, finiteClassTest, pac.Bound.Epsilon, map[string]epsilonFunc{"ln |F| dropped": forOneClassifier}),
		sides.Claim(verify.Claim{
			ID: "bounds/erm", Source: pacTheory,
			Statement: "On every sample, the minimiser of R̂ is within 2 sup |R − R̂| of the best risk in its class.",
			Sides:     [2]string{"the inequality, with exact risks", "search through random half-spaces"},
		}, ermTest, 2, map[string]float64{"the factor 2 dropped": 1}),
		sides.Claim(verify.Claim{
			ID: "bounds/excess-risk", Source: pacTheory,
			Statement: "Excess risk over R* = f is estimation plus approximation error; " +
				"larger classes raise one and lower the other.",
			Sides: [2]string{"the two errors, from exact risks", "the minimiser and the teacher on fresh samples"},
		}, excessRiskTest, pac.HalfSpaceRisk, map[string]riskFunc{"the factor 1 − 2f dropped": withoutShrinking}),
	}
}

func risksOf(class holdout.HalfSpaces, riskOf riskFunc) []float64 {
	risks := make([]float64, len(class))
	for i, w := range class {
		risks[i] = riskOf(holdout.Angle(w), labelNoise)
	}
	return risks
}

func finiteClassTest(ctx context.Context, env verify.Env, epsilonOf epsilonFunc) (checks []verify.Check, _ error) {
	type setting struct{ size, d, n int }
	for i, s := range check.ByTier(env, []setting{{60, 8, 40}}, []setting{{60, 8, 40}, {300, 5, 100}, {100, 50, 200}}) {
		epsilon, err := epsilonOf(pac.Bound{ClassSize: float64(s.size)}, int64(s.n), tail)
		if err != nil {
			return nil, err
		}
		source := rng.New(env.Seed, uint64(i))
		class := holdout.RandomHalfSpaces(s.size, s.d, source)
		risks := risksOf(class, pac.HalfSpaceRisk)
		var failed stats.Moments
		for range check.ByTier(env, 1000, 5000) {
			if ctx.Err() != nil {
				return nil, ctx.Err()
			}
			observed := class.Observe(s.n, labelNoise, source)
			failed.Add(numeric.Indicator(slices.Max(floats.SubTo(observed, risks, observed)) > epsilon))
		}
		checks = append(checks, check.MeanOf(failed).AtMost(
			fmt.Sprintf("failures at |F| = %d, d = %d, n = %d", s.size, s.d, s.n), tail, check.ByTier(env, 0.07, 0.03)))
	}
	return checks, nil
}

func ermTest(_ context.Context, env verify.Env, factor float64) ([]verify.Check, error) {
	source := rng.New(env.Seed)
	worst := math.Inf(-1)
	for run := range check.ByTier(env, 3000, 200_000) {
		class := holdout.RandomHalfSpaces(2+run%7, 2+run%3, source)
		risks, observed := risksOf(class, pac.HalfSpaceRisk), class.Observe(1+run%20, labelNoise, source)
		regret := risks[floats.MinIdx(observed)] - slices.Min(risks)
		worst = max(worst, regret/floats.Distance(risks, observed, math.Inf(1)))
	}
	return []verify.Check{check.AtMost("largest regret over sup |R − R̂|", worst, factor, 0,
		"it holds on every sample")}, nil
}

func excessRiskTest(ctx context.Context, env verify.Env, riskOf riskFunc) (checks []verify.Check, _ error) {
	const d, n, fresh = 10, 20, 40
	sizes := []int{2, 8, 64} // Each class is the start of the next.
	source, bayes := rng.New(env.Seed), riskOf(0, labelNoise)
	var teacher stats.Moments
	// For each class: the sampled excess less the two errors, and how each error changed from the class before.
	var residual, approximationRise, estimationFall [3]stats.Moments
	for range check.ByTier(env, 1500, 60_000) {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		class := holdout.RandomHalfSpaces(slices.Max(sizes), d, source)
		risks, observed := risksOf(class, riskOf), class.Observe(n, labelNoise, source)
		finalists := holdout.HalfSpaces{holdout.Teacher(d)}
		var approximation, estimation [3]float64
		for i, size := range sizes {
			chosen, best := floats.MinIdx(observed[:size]), slices.Min(risks[:size])
			approximation[i], estimation[i] = best-bayes, risks[chosen]-best
			finalists = append(finalists, class[chosen])
		}
		tested := finalists.Observe(fresh, labelNoise, source)
		teacher.Add(tested[0])
		for i := range sizes {
			residual[i].Add(tested[i+1] - tested[0] - estimation[i] - approximation[i])
			if i > 0 {
				approximationRise[i].Add(approximation[i] - approximation[i-1])
				estimationFall[i].Add(estimation[i-1] - estimation[i])
			}
		}
	}
	resolution := check.ByTier(env, 0.03, 0.005)
	checks = append(checks, check.MeanOf(teacher).Agrees("the teacher's risk", bayes, resolution))
	for i, size := range sizes {
		more := []verify.Check{check.MeanOf(residual[i]).Agrees("excess risk less both errors", 0, resolution)}
		if i > 0 {
			more = append(more,
				check.MeanOf(approximationRise[i]).Below("rise in approximation error", 0),
				check.MeanOf(estimationFall[i]).Below("fall in estimation error", 0))
		}
		checks = append(checks, check.Prefixed(fmt.Sprintf("|F| = %d", size), more)...)
	}
	return checks, nil
}
