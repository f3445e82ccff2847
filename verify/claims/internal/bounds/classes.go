package bounds

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/internal/num/stats"
	"github.com/margincheck/margincheck/internal/oracle/holdout"
	"github.com/margincheck/margincheck/internal/study/coverage"
	pac "github.com/margincheck/margincheck/theory/bounds"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

// labelNoise is the chance that a label is flipped, in the claims about classes.
const labelNoise = 0.1

func classClaims() []verify.Claim {
	return []verify.Claim{
		claim.New(verify.Claim{
			ID: "bounds/finite-class", Source: pacTheory,
			Statement: "With probability 1 − δ, every member of a class F has R ≤ R̂ + √((ln |F| + ln(1/δ))/(2n)).",
			Sides:     [2]string{"the bound", "the worst gap among random half-spaces"},
		}, finiteClassTest, pac.Bound.Epsilon, map[string]epsilonFunc{"ln |F| dropped": forOneClassifier}),
		claim.New(verify.Claim{
			ID: "bounds/erm", Source: pacTheory,
			Statement: "On every sample, the minimiser of R̂ is within 2 sup |R − R̂| of the best risk in its class.",
			Sides:     [2]string{"the inequality, with exact risks", "search through random half-spaces"},
		}, ermTest, 2, map[string]float64{"the factor 2 dropped": 1}),
		claim.New(verify.Claim{
			ID: "bounds/excess-risk", Source: pacTheory,
			Statement: "Excess risk over R* = f is estimation plus approximation error; " +
				"larger classes raise one and lower the other.",
			Sides: [2]string{"the two errors, from exact risks", "the minimiser and the teacher on fresh samples"},
		}, excessRiskTest, coverage.HalfSpaceRisk, map[string]riskFunc{"the factor 1 − 2f dropped": withoutShrinking}),
	}
}

func risksOf(class holdout.HalfSpaces, riskOf riskFunc) []float64 {
	risks := make([]float64, len(class))
	for i, w := range class {
		risks[i] = riskOf(holdout.Angle(w), labelNoise)
	}
	return risks
}

func finiteClassTest(t *claim.T, epsilonOf epsilonFunc) {
	type setting struct{ size, d, n int }
	settings := []setting{{60, 8, 40}, {300, 5, 100}, {100, 50, 200}}
	for i, s := range check.ByTier(t.Env, settings[:1], settings) {
		epsilon := claim.Must(epsilonOf(pac.Bound{ClassSize: float64(s.size)}, int64(s.n), tail))
		source := rng.New(t.Seed, uint64(i))
		class := holdout.RandomHalfSpaces(s.size, s.d, source)
		risks := risksOf(class, coverage.HalfSpaceRisk)
		var failed stats.Moments
		for range check.ByTier(t.Env, 1000, 5000) {
			claim.Require(t.Ctx.Err())
			observed := class.Observe(s.n, labelNoise, source)
			failed.Add(numeric.Indicator(slices.Max(floats.SubTo(observed, risks, observed)) > epsilon))
		}
		name := fmt.Sprintf("failures at |F| = %d, d = %d, n = %d", s.size, s.d, s.n)
		t.Add(check.MeanOf(failed).AtMost(name, tail, check.ByTier(t.Env, 0.07, 0.03)))
	}
}

func ermTest(t *claim.T, factor float64) {
	source := rng.New(t.Seed)
	worst := math.Inf(-1)
	for run := range check.ByTier(t.Env, 3000, 200_000) {
		class := holdout.RandomHalfSpaces(2+run%7, 2+run%3, source)
		risks, observed := risksOf(class, coverage.HalfSpaceRisk), class.Observe(1+run%20, labelNoise, source)
		regret := risks[floats.MinIdx(observed)] - slices.Min(risks)
		worst = max(worst, regret/floats.Distance(risks, observed, math.Inf(1)))
	}
	t.Add(check.AtMost("largest regret over sup |R − R̂|", worst, factor, 0,
		"it holds on every sample"))
}

func excessRiskTest(t *claim.T, riskOf riskFunc) {
	const d, n, fresh = 10, 20, 40
	sizes := []int{2, 8, 64} // Each class is the start of the next.
	source, bayes := rng.New(t.Seed), riskOf(0, labelNoise)
	var teacher stats.Moments
	// For each class: the sampled excess less the two errors, and how each error changed from the class before.
	var residual, approximationRise, estimationFall [3]stats.Moments
	for range check.ByTier(t.Env, 1500, 60_000) {
		claim.Require(t.Ctx.Err())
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
	resolution := check.ByTier(t.Env, 0.03, 0.005)
	t.Add(check.MeanOf(teacher).Agrees("the teacher's risk", bayes, resolution))
	for i, size := range sizes {
		t := t.Under("|F| = %d", size)
		t.Add(check.MeanOf(residual[i]).Agrees("excess risk less both errors", 0, resolution))
		if i > 0 {
			t.Add(
				check.MeanOf(approximationRise[i]).Below("rise in approximation error", 0),
				check.MeanOf(estimationFall[i]).Below("fall in estimation error", 0))
		}
	}
}
