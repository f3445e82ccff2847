package bounds

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/internal/oracle/holdout"
	pac "github.com/margincheck/margincheck/theory/bounds"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

func unionClaims() []verify.Claim {
	union := func(p ...float64) float64 { return min(1, floats.Sum(p)) }
	independent := func(p ...float64) float64 { return 1 - (1-p[0])*(1-p[1])*(1-p[2]) }
	threeTimesWorst := func(p ...float64) float64 { return 3 * slices.Max(p) }
	return []verify.Claim{
		claim.New(verify.Claim{
			ID: "bounds/union", Source: "Boole's inequality",
			Statement: "P(some Aᵢ) ≤ Σ P(Aᵢ), with equality for disjoint events.",
			Sides:     [2]string{"the sum", "every three events of a small space"},
		}, unionTest, union, map[string]func(...float64) float64{
			"events taken as independent":       independent,
			"each event as likely as the worst": threeTimesWorst,
		}),
		claim.New(verify.Claim{
			ID: "bounds/chosen-from-data", Source: claim.Derived,
			Statement: "Of 1000 classifiers that guess at random, " +
				"the best-looking breaks the bound for one classifier 99.8% of the time, " +
				"and the bound for the class 0.23%.",
			Sides: [2]string{"the two bounds", "the least of 1000 counts, enumerated and simulated"},
		}, chosenFromDataTest, pac.Bound.Epsilon, map[string]epsilonFunc{"ln |F| dropped": forOneClassifier}),
	}
}

func unionTest(t *claim.T, bound func(...float64) float64) {
	source, space := rng.New(t.Seed), make(holdout.Space, check.ByTier(t.Env, 5, 7))
	for i := range space {
		space[i] = source.Exponential()
	}
	floats.Scale(1/floats.Sum(space), space)
	events := uint64(1) << len(space)
	excess, disjointGap := math.Inf(-1), 0.0
	for triple := range events * events * events {
		a, b, c := triple%events, triple/events%events, triple/events/events
		gap := space.Chance(a, b, c) - bound(space.Chance(a), space.Chance(b), space.Chance(c))
		excess = max(excess, gap)
		if a&b|a&c|b&c == 0 {
			disjointGap = max(disjointGap, math.Abs(gap))
		}
	}
	const tolerance, reason = 1e-14, "a rounding for each outcome of each event"
	t.Add(
		check.AtMost("largest excess over the sum", excess, 0, tolerance, reason),
		check.Close("largest gap for disjoint events", disjointGap, 0, tolerance, reason))
}

func chosenFromDataTest(t *claim.T, epsilonOf epsilonFunc) {
	const size, n, risk = 1000, 100, 0.5
	single := claim.Must(epsilonOf(pac.Bound{}, n, tail))
	class := claim.Must(epsilonOf(pac.Bound{ClassSize: size}, n, tail))
	runs, source := check.ByTier(t.Env, 10_000, 500_000), rng.New(t.Seed)
	simulated := make(holdout.Counts, n+1)
	for range runs {
		claim.Require(t.Ctx.Err())
		simulated[holdout.FewestMistakes(size, n, source)] += 1 / float64(runs)
	}
	enumerated := holdout.CountsOf(n, risk).LeastOf(size)
	for _, c := range []struct {
		name                   string
		epsilon, stated, digit float64
	}{{"one-classifier bound", single, 0.998, 1e-3}, {"finite-class bound", class, 0.0023, 1e-4}} {
		broken := func(k int) bool { return risk > float64(k)/n+c.epsilon }
		exact := enumerated.Chance(broken)
		// A rare count is skewed: at z = 5 its quantile lies (z² − 1)/6 + ½ counts past the normal one.
		sampled := check.Sampled{
			Value: simulated.Chance(broken), SE: math.Sqrt(exact * (1 - exact) / float64(runs)),
			Runs: runs, Systematic: 5 / float64(runs),
		}
		t.Add(
			check.Close("failures of the "+c.name+", enumerated", exact, c.stated, c.digit/2,
				"half a unit of the last digit given"),
			sampled.Agrees("failures of the "+c.name+", simulated", exact, check.ByTier(t.Env, 0.006, 0.0007)))
	}
}
