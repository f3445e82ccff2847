package bounds

import (
	"fmt"
	"math"

	"github.com/margincheck/margincheck/internal/evidence"
	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/internal/num/stats"
	"github.com/margincheck/margincheck/internal/oracle/holdout"
	"github.com/margincheck/margincheck/internal/study/coverage"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	pac "github.com/margincheck/margincheck/theory/bounds"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

// queryRate is that of the policy under which mistakes are counted online.
const queryRate = 0.2

// formulas are a bound, and the chance of a mistake that it is tested around.
type formulas struct {
	epsilon epsilonFunc
	risk    riskFunc
}

func studentClaims() []verify.Claim {
	unqueriedMistake := func(angle, flip float64) float64 { return (1 - queryRate) * coverage.HalfSpaceRisk(angle, flip) }
	return []verify.Claim{
		claim.New(verify.Claim{
			ID: "bounds/fixed-classifier", Source: hoeffding,
			Statement: "A student of SGD has risk f + (1 − 2f)θ/π, " +
				"and R ≤ R̂ + √(ln(1/δ)/(2n)) with probability 1 − δ or more.",
			Sides: [2]string{"the risk and its bounds", "students of SGD on fresh test sets"},
		}, fixedClassifierTest, formulas{pac.Bound.Epsilon, coverage.HalfSpaceRisk}, map[string]formulas{
			"ε halved":                  {scaled(0.5), coverage.HalfSpaceRisk},
			"the factor 1 − 2f dropped": {pac.Bound.Epsilon, withoutShrinking},
		}),
		claim.New(verify.Claim{
			ID: "bounds/online-counts", Source: "Azuma (1967); " + hoeffding,
			Statement: "The number of mistakes, minus the sum of their conditional probabilities, " +
				"has mean 0 and obeys Hoeffding's bound along a whole run.",
			Sides: [2]string{"the Hoeffding–Azuma bound", "every step of runs of SGD"},
		}, onlineTest, formulas{pac.Bound.Epsilon, unqueriedMistake}, map[string]formulas{
			"ε halved":                          {scaled(0.5), unqueriedMistake},
			"queried samples expected to count": {pac.Bound.Epsilon, coverage.HalfSpaceRisk},
		}),
	}
}

func fixedClassifierTest(t *claim.T, f formulas) {
	p := model.Problem{Rule: model.Adatron{}, Policy: model.Inner{K: 1}, Eta: 1, Q0: 1}
	const shownSize, shownFlip = 50, 0.2
	h := evidence.Headline{
		Title: fmt.Sprintf("Bounds from %d test samples, with %g%% of labels flipped, "+
			"must cover a student's true risk at least %g%% of the time",
			shownSize, 100*shownFlip, 100-100*tail),
		Dims: []int{10, 100, 1000},
		Rows: []evidence.Trend{
			{Name: "coverage, Hoeffding", Want: 1 - tail}, {Name: "coverage, Clopper–Pearson", Want: 1 - tail},
		},
	}
	for _, d := range h.Dims {
		students := claim.Must(coverage.Students(t.Ctx, p, sim.Options{
			D: d, Runs: check.ByTier(t.Env, 3000, 12_000), Times: []float64{10}, Seed: t.Seed, Workers: t.Workers,
		}))
		for _, n := range check.ByTier(t.Env, []int{shownSize}, []int{shownSize, 500, 5000}) {
			for _, flip := range []float64{0, shownFlip} {
				source := rng.New(t.Seed, uint64(d), uint64(n), math.Float64bits(flip))
				failures := f.test(t.Under("d = %d, n = %d, f = %g", d, n, flip), students, n, flip, source)
				if n == shownSize && flip == shownFlip {
					for i, failed := range failures {
						h.Rows[i].Add(1-failed.Mean(), failed.SE())
					}
				}
			}
		}
	}
	t.SetHeadline(h)
}

func (f formulas) test(t *claim.T, students []model.Point, n int, flip float64, source *rng.Source) []stats.Moments {
	var failures []stats.Moments
	var gap stats.Moments
	gapsByCount := make([][]float64, n+1)
	for _, student := range students {
		k := holdout.StudentMistakes(student, n, flip, source)
		g := f.risk(math.Pi*student.Error, flip) - float64(k)/float64(n)
		gapsByCount[k] = append(gapsByCount[k], g)
		gap.Add(g)
	}
	runs := float64(len(students))
	// Each resolution is ten times the largest standard error that a correct build can have.
	t.Add(check.MeanOf(gap).Agrees("mean of R − R̂", 0, 5/math.Sqrt(float64(n)*runs)))
	for _, m := range []pac.Method{pac.Hoeffding, pac.ClopperPearson} {
		var failed stats.Moments
		for k, gaps := range gapsByCount {
			if gaps == nil {
				continue
			}
			epsilon := claim.Must(f.epsilon(pac.Bound{Method: m, Risk: float64(k) / float64(n)}, int64(n), tail))
			for _, g := range gaps {
				failed.Add(numeric.Indicator(g > epsilon))
			}
		}
		t.Add(check.MeanOf(failed).AtMost("failures of "+string(m), tail, 10*math.Sqrt(tail/runs)))
		failures = append(failures, failed)
	}
	return failures
}

func onlineTest(t *claim.T, f formulas) {
	p := model.Problem{Rule: model.Adatron{}, Policy: model.Random{P: queryRate}, Eta: 1, Q0: 1}
	d, steps := check.ByTier(t.Env, 4, 20), check.ByTier(t.Env, 60, 400)
	o := sim.Options{D: d, Runs: check.ByTier(t.Env, 3000, 30_000), Seed: t.Seed}
	for step := range steps + 1 {
		o.Times = append(o.Times, float64(step)/float64(d))
	}
	epsilon := claim.Must(f.epsilon(pac.Bound{TwoSided: true}, int64(steps), tail))
	var final, failed stats.Moments
	t.Each(p, o, func(run []model.Point) {
		var expected, surplus, farthest float64
		for i := range steps {
			expected += f.risk(math.Pi*run[i].Error, 0)
			surplus = (run[i+1].Mistakes*float64(d) - expected) / float64(steps)
			farthest = max(farthest, math.Abs(surplus))
		}
		final.Add(surplus)
		failed.Add(numeric.Indicator(farthest >= epsilon))
	})
	t.Add(
		check.MeanOf(final).Agrees("mean surplus of mistakes, per step", 0, check.ByTier(t.Env, 0.015, 0.002)),
		check.MeanOf(failed).AtMost("runs that ever leave the band", tail, check.ByTier(t.Env, 0.04, 0.015)))
}
