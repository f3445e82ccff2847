package bounds

import (
	"context"
	"fmt"
	"math"

	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/internal/num/stats"
	"github.com/margincheck/margincheck/internal/oracle/holdout"
	"github.com/margincheck/margincheck/internal/study/coverage"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	pac "github.com/margincheck/margincheck/theory/bounds"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
)

// queryRate is that of the policy under which mistakes are counted online.
const queryRate = 0.2

func studentClaims() []verify.Claim {
	unqueriedMistake := func(errorRate float64) float64 { return (1 - queryRate) * errorRate }
	anyMistake := func(errorRate float64) float64 { return errorRate }
	return []verify.Claim{{
		ID: "bounds/fixed-classifier", Source: hoeffding,
		Statement: "A student of SGD has risk f + (1 − 2f)θ/π, and R ≤ R̂ + √(ln(1/δ)/(2n)) with probability 1 − δ or more.",
		Sides:     [2]string{"the risk and its bounds", "students of SGD on fresh test sets"},
		Test:      fixedClassifierTest(pac.Bound.Epsilon, pac.HalfSpaceRisk),
		Faults: []verify.Fault{
			{Name: "ε halved", Test: fixedClassifierTest(scaled(0.5), pac.HalfSpaceRisk)},
			{Name: "the factor 1 − 2f dropped", Test: fixedClassifierTest(pac.Bound.Epsilon, withoutShrinking)},
		},
	}, {
		ID: "bounds/online-counts", Source: "Azuma (1967); " + hoeffding,
		Statement: "Mistakes less their conditional probabilities average 0, and obey Hoeffding's bound along a whole run.",
		Sides:     [2]string{"the Hoeffding–Azuma bound", "every step of runs of SGD"},
		Test:      onlineTest(pac.Bound.Epsilon, unqueriedMistake),
		Faults: []verify.Fault{
			{Name: "ε halved", Test: onlineTest(scaled(0.5), unqueriedMistake)},
			{Name: "queried samples expected to count", Test: onlineTest(pac.Bound.Epsilon, anyMistake)},
		},
	}}
}

func fixedClassifierTest(epsilonOf epsilonFunc, riskOf riskFunc) verify.Test {
	p := model.Problem{Rule: model.Adatron{}, Policy: model.Inner{K: 1}, Eta: 1, Q0: 1}
	return func(ctx context.Context, env verify.Env) (checks []verify.Check, _ error) {
		const shownSize, shownFlip = 50, 0.2
		h := verify.Headline{
			Title: fmt.Sprintf("Bounds from %d test samples, with %g%% of labels flipped, must cover a student's true risk at least %g%% of the time",
				shownSize, 100*shownFlip, 100-100*tail),
			Dims: []int{10, 100, 1000},
			Rows: []verify.Trend{{Name: "coverage, Hoeffding", Want: 1 - tail}, {Name: "coverage, Clopper–Pearson", Want: 1 - tail}},
		}
		for _, d := range h.Dims {
			students, err := coverage.Students(ctx, p, sim.Options{
				D: d, Runs: check.ByTier(env, 3000, 12_000), Times: []float64{10}, Seed: env.Seed, Workers: env.Workers,
			})
			if err != nil {
				return nil, err
			}
			for _, n := range check.ByTier(env, []int{shownSize}, []int{shownSize, 500, 5000}) {
				for _, flip := range []float64{0, shownFlip} {
					more, failures, err := testStudents(students, n, flip, epsilonOf, riskOf, rng.New(env.Seed, uint64(d), uint64(n), math.Float64bits(flip)))
					if err != nil {
						return nil, err
					}
					if n == shownSize && flip == shownFlip {
						for i, failed := range failures {
							h.Rows[i].Add(1-failed.Mean(), failed.SE())
						}
					}
					checks = append(checks, check.Prefixed(fmt.Sprintf("d = %d, n = %d, f = %g", d, n, flip), more)...)
				}
			}
		}
		checks[0].Headline = &h
		return checks, nil
	}
}

func testStudents(students []model.Point, n int, flip float64, epsilonOf epsilonFunc, riskOf riskFunc, source *rng.Source) (checks []verify.Check, failures []frequency, _ error) {
	var gap stats.Moments
	gapsByCount := make([][]float64, n+1)
	for _, student := range students {
		k := holdout.StudentMistakes(student, n, flip, source)
		g := riskOf(math.Pi*student.Error, flip) - float64(k)/float64(n)
		gapsByCount[k] = append(gapsByCount[k], g)
		gap.Add(g)
	}
	runs := float64(len(students))
	// Each resolution is ten times the largest standard error that a correct build can have.
	checks = []verify.Check{check.MeanOf(gap).Agrees("mean of R − R̂", 0, 5/math.Sqrt(float64(n)*runs))}
	for _, m := range []pac.Method{pac.Hoeffding, pac.ClopperPearson} {
		var failed frequency
		for k, gaps := range gapsByCount {
			if gaps == nil {
				continue
			}
			epsilon, err := epsilonOf(pac.Bound{Method: m, Risk: float64(k) / float64(n)}, int64(n), tail)
			if err != nil {
				return nil, nil, err
			}
			for _, g := range gaps {
				failed.count(g > epsilon)
			}
		}
		checks = append(checks, check.MeanOf(failed.Moments).AtMost("failures of "+string(m), tail, 10*math.Sqrt(tail/runs)))
		failures = append(failures, failed)
	}
	return checks, failures, nil
}

func onlineTest(epsilonOf epsilonFunc, chanceOfMistake func(errorRate float64) float64) verify.Test {
	p := model.Problem{Rule: model.Adatron{}, Policy: model.Random{P: queryRate}, Eta: 1, Q0: 1}
	return func(ctx context.Context, env verify.Env) ([]verify.Check, error) {
		d, steps := check.ByTier(env, 4, 20), check.ByTier(env, 60, 400)
		o := sim.Options{D: d, Runs: check.ByTier(env, 3000, 30_000), Seed: env.Seed, Workers: env.Workers}
		for step := range steps + 1 {
			o.Times = append(o.Times, float64(step)/float64(d))
		}
		epsilon, err := epsilonOf(pac.Bound{TwoSided: true}, int64(steps), tail)
		if err != nil {
			return nil, err
		}
		var final stats.Moments
		var failed frequency
		err = sim.Each(ctx, p, o, func(_ int, run []model.Point) error {
			var expected, surplus, farthest float64
			for i := range steps {
				expected += chanceOfMistake(run[i].Error)
				surplus = (run[i+1].Mistakes*float64(d) - expected) / float64(steps)
				farthest = max(farthest, math.Abs(surplus))
			}
			final.Add(surplus)
			failed.count(farthest >= epsilon)
			return nil
		})
		return []verify.Check{
			check.MeanOf(final).Agrees("mean surplus of mistakes, per step", 0, check.ByTier(env, 0.015, 0.002)),
			check.MeanOf(failed.Moments).AtMost("runs that ever leave the band", tail, check.ByTier(env, 0.04, 0.015)),
		}, err
	}
}
