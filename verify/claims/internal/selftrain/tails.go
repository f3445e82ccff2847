package selftrain

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/internal/num/stats"
	"github.com/margincheck/margincheck/internal/selftrain"
	"github.com/margincheck/margincheck/internal/selftrain/oracle"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

type (
	tailFunc      func(chances []float64, most int) float64
	tailBounds    func(n int, p, q float64) selftrain.TailBounds
	ensembleBound func(votes int, p float64) float64
)

func tailClaims() []verify.Claim {
	doubled := func(n int, p, q float64) selftrain.TailBounds { return selftrain.Chernoff(2*n, p, q) }
	strict := func(chances []float64, most int) float64 { return oracle.Tail(chances, max(most-1, 0)) }
	ownDraw := func(r *rng.Source, _ float64) float64 { return r.Float64() }
	sharedDraw := func(_ *rng.Source, shared float64) float64 { return shared }
	unhalved := func(votes int, p float64) float64 { return selftrain.EnsembleBound(2*votes, p) }
	return []verify.Claim{
		claim.New(verify.Claim{
			ID: "selftrain/exact-tail", Source: claim.Derived,
			Statement: "The Poisson-binomial recursion gives the lower tail of a sum of " +
				"independent Bernoulli variables.",
			Sides: [2]string{"the recursion", "all 2ⁿ outcomes"},
		}, exactTail, oracle.Tail, map[string]tailFunc{"the last term is left out": strict}),
		claim.New(verify.Claim{
			ID: "selftrain/chernoff", Source: paper,
			Statement: "For q up to the mean chance, the exact tail is at most the KL bound, " +
				"which is at most the lemma's bound.",
			Sides: [2]string{"the two bounds", "the exact Poisson-binomial tail"},
		}, chain, selftrain.Chernoff, map[string]tailBounds{"the exponent is doubled": doubled}),
		claim.New(verify.Claim{
			ID: "selftrain/independent-votes", Source: paper + ", Theorem 3.1",
			Statement: "With independent votes the ensemble errs at most as often as the exact tail, " +
				"and so within the bound.",
			Sides: [2]string{"the exact tail and the bound", "simulated votes"},
		}, independentVotes, ownDraw, map[string]uniform{"the votes share one draw": sharedDraw}),
		claim.New(verify.Claim{
			ID: "selftrain/correlated-votes", Source: claim.Derived,
			Statement: "Theorem 3.1 needs independence: " +
				"copies of one vote that is right with chance 0.8 break it from 25 votes on.",
			Sides: [2]string{"the bound", "both outcomes of the ensemble"},
		}, correlatedVotes, selftrain.EnsembleBound, map[string]ensembleBound{"the exponent is not halved": unhalved}),
	}
}

func drawChances(r *rng.Source, n int) []float64 {
	centre, spread := 0.05+0.9*r.Float64(), r.Float64()
	chances := make([]float64, n)
	for i := range chances {
		chances[i] = centre + spread*min(centre, 1-centre)*(2*r.Float64()-1)
	}
	return chances
}

func exactTail(t *claim.T, tail tailFunc) {
	r := rng.New(t.Seed)
	for _, n := range []int{1, 2, 7, 12} {
		chances := drawChances(r, n)
		for most := range n + 1 {
			t.Add(toRounding(fmt.Sprintf("at most %d of %d", most, n),
				tail(chances, most), oracle.EnumeratedTail(chances, most)))
		}
	}
}

func chain(t *claim.T, bounds tailBounds) {
	r := rng.New(t.Seed)
	for _, n := range []int{1, 5, 30, 200} {
		var toKL, toLemma float64
		for range check.ByTier(t.Env, 100, 2000) {
			chances := drawChances(r, n)
			p := stat.Mean(chances, nil)
			q := p * (1 - r.Float64())
			b := bounds(n, p, q)
			toKL, toLemma = max(toKL, oracle.Tail(chances, int(q*float64(n)))/b.KL), max(toLemma, b.KL/b.Lemma)
		}
		// A bound that is merely large would pass the inequalities, but this one is attained.
		b := bounds(n, 0.3, 1e-18)
		t.Under("n = %d", n).Add(
			check.AtMost("largest ratio of the tail to the KL bound", toKL, 1, rounding, "rounding"),
			check.AtMost("largest ratio of the KL bound to the lemma's", toLemma, 1, rounding, "rounding"),
			toRounding("the KL bound as q → 0, at equal chances", b.KL,
				oracle.Tail(slices.Repeat([]float64{0.3}, n), 0)))
	}
}

// uniform returns the variate that decides one vote, given one that all votes of a point could share.
type uniform func(r *rng.Source, shared float64) float64

// ensembleErrors makes the last class the true one, so that it loses every tie.
func ensembleErrors(r *rng.Source, draw uniform, chances []float64, classes, runs int) check.Sampled {
	var errs stats.Moments
	votes, truth := make(selftrain.Votes, classes), classes-1
	for range runs {
		clear(votes)
		shared := r.Float64()
		for _, p := range chances {
			if draw(r, shared) < p {
				votes[truth]++
			} else {
				votes[int(r.Float64()*float64(truth))]++
			}
		}
		errs.Add(numeric.Indicator(votes.Winner(0) != truth))
	}
	return check.MeanOf(errs)
}

func independentVotes(t *claim.T, draw uniform) {
	r, runs := rng.New(t.Seed), check.ByTier(t.Env, 50_000, 800_000)
	resolution := 6 / math.Sqrt(float64(runs)) // At least 12 standard errors.
	for _, chances := range [][]float64{{0.9, 0.8, 0.7, 0.6, 0.55}, slices.Repeat([]float64{0.5, 0.6, 0.7, 0.8}, 5)} {
		tail := oracle.Tail(chances, len(chances)/2)
		bound := selftrain.EnsembleBound(len(chances), stat.Mean(chances, nil))
		t.Under("%d votes", len(chances)).Add(
			ensembleErrors(r, draw, chances, 2, runs).Agrees("error with two classes", tail, resolution),
			ensembleErrors(r, draw, chances, 4, runs).AtMost("error with four classes", tail, resolution),
			check.AtMost("the tail against the bound", tail, bound, rounding, "rounding"))
	}
}

// copiesError returns how often an ensemble errs whose votes all copy one, which is right with chance p.
func copiesError(votes int, p float64) (chance float64) {
	const truth = 0
	for class, mass := range []float64{p, 1 - p} {
		copies := make(selftrain.Votes, 2)
		copies[class] = float64(votes)
		chance += mass * numeric.Indicator(copies.Winner(class) != truth)
	}
	return chance
}

func correlatedVotes(t *claim.T, bound ensembleBound) {
	const p, firstBroken = 0.8, 25
	for _, votes := range []int{1, firstBroken - 1, firstBroken, 1000} {
		b := bound(votes, p)
		c := check.Below("the error is below the bound", copiesError(votes, p), b, rounding, "rounding")
		if votes >= firstBroken {
			c = check.Below("the bound is below the error", b, copiesError(votes, p), rounding, "rounding")
		}
		t.Under("%d copies", votes).Add(c)
	}
}
