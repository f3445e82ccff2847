package bounds

import (
	"context"
	"fmt"
	"math"

	"github.com/margincheck/margincheck/internal/oracle/holdout"
	"github.com/margincheck/margincheck/internal/reference"
	pac "github.com/margincheck/margincheck/theory/bounds"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

type solvers struct {
	samples func(b pac.Bound, ctx context.Context, epsilon, tail float64) (int64, error)
	epsilon epsilonFunc
}

func inversionClaims() []verify.Claim {
	oneMore := func(b pac.Bound, ctx context.Context, epsilon, tail float64) (int64, error) {
		n, err := b.Samples(ctx, epsilon, tail)
		return n + 1, err
	}
	wald := func(b pac.Bound, n int64, _ float64) (float64, error) {
		return 1.645 * math.Sqrt(b.Risk*(1-b.Risk)/float64(n)), nil
	}
	return []verify.Claim{
		claim.New(verify.Claim{
			ID: "bounds/values", Source: claim.Derived,
			Statement: "Every bound keeps 11 digits, for n up to 1e12 and tails down to 1e-300.",
			Sides:     [2]string{"the formulas", "term-by-term sums in 60-digit arithmetic"},
		}, valuesTest, pac.Bound.Tail, map[string]tailFunc{"ε off in its 12th digit": withGap(1 - 1e-12)}),
		claim.New(verify.Claim{
			ID: "bounds/inversions", Source: pacTheory,
			Statement: "Any of n, ε and the tail follows from the other two, " +
				"and the bound holds at the solved n and at every larger one, but not at the one below.",
			Sides: [2]string{"the solvers", "enumeration of every n, and closed forms in 60-digit arithmetic"},
		}, inversionsTest, solvers{pac.Bound.Samples, pac.Bound.Epsilon}, map[string]solvers{
			"one sample too many": {oneMore, pac.Bound.Epsilon},
			"ln |F| dropped":      {pac.Bound.Samples, forOneClassifier},
		}),
		claim.New(verify.Claim{
			ID: "bounds/clopper-pearson", Source: "Clopper and Pearson (1934)",
			Statement: "The Clopper–Pearson limit fails with probability δ at worst, " +
				"and lies within the KL and Hoeffding limits.",
			Sides: [2]string{"the limits", "their coverage, by enumeration"},
		}, clopperPearsonTest, pac.Bound.Epsilon, map[string]epsilonFunc{
			"the normal approximation": wald,
			"0.1% too wide":            scaled(1.001),
		}),
	}
}

// referenceValues is bounds.json.
type referenceValues struct {
	Tails []struct {
		referenceCase
		Tails map[pac.Method]float64
	}
	Sizes []struct {
		referenceCase
		Tail       float64
		EpsilonAtN float64 `json:"epsilon_at_n"`
	} `json:"hoeffding_sizes"`
}

type referenceCase struct {
	N             int64
	Epsilon, Risk float64
	ClassSize     float64 `json:"class_size"`
	TwoSided      bool    `json:"two_sided"`
}

func (c referenceCase) bound(m pac.Method) pac.Bound {
	return pac.Bound{Method: m, Risk: c.Risk, ClassSize: c.ClassSize, TwoSided: c.TwoSided}
}

func valuesTest(t *claim.T, formula tailFunc) {
	for _, c := range claim.Must(reference.Load[referenceValues]("bounds.json")).Tails {
		for _, m := range pac.Methods() {
			t.Add(check.Close(fmt.Sprintf("%s at n = %d, ε = %g, risk %g", m, c.N, c.Epsilon, c.Risk),
				formula.at(c.bound(m), c.N, c.Epsilon), c.Tails[m], rounding*c.Tails[m], roundingReason))
		}
	}
}

func inversionsTest(t *claim.T, solve solvers) {
	const whole = "a whole number"
	values := claim.Must(reference.Load[referenceValues]("bounds.json"))
	for _, c := range values.Sizes {
		n := claim.Must(solve.samples(c.bound(pac.Hoeffding), t.Ctx, c.Epsilon, c.Tail))
		epsilon := claim.Must(solve.epsilon(c.bound(pac.Hoeffding), c.N, c.Tail))
		t.Add(
			check.Close(fmt.Sprintf("Hoeffding's n at ε = %g", c.Epsilon), float64(n), float64(c.N), 0, whole),
			check.Close(fmt.Sprintf("Hoeffding's ε at n = %d", c.N), epsilon, c.EpsilonAtN,
				1e-14*epsilon, "a few roundings"))
	}
	for _, risk := range []int{7, 50, 90} {
		for _, m := range []pac.Method{pac.Binomial, pac.ClopperPearson} {
			const gap = 6
			n := claim.Must(solve.samples(pac.Bound{Method: m, Risk: float64(risk) / 100}, t.Ctx, gap/100.0, tail))
			truth := risk
			if m == pac.ClopperPearson {
				truth += gap
			}
			t.Add(check.Close(fmt.Sprintf("n of %s at risk %d%%", m, risk),
				float64(n), float64(lastFailure(truth, truth-gap)+1), 0, whole))
		}
	}
}

// lastFailure returns the largest n at which an observed risk of at most cut percent
// is likelier than the tail. It looks well past Hoeffding's n for a gap of 6%, 417.
func lastFailure(risk, cut int) (last int) {
	law := holdout.CountsOf(0, 0)
	for n := 1; n <= 600; n++ {
		law = law.Next(float64(risk) / 100)
		if law.Chance(func(k int) bool { return 100*k <= n*cut }) > tail {
			last = n
		}
	}
	return last
}

func clopperPearsonTest(t *claim.T, epsilonOf epsilonFunc) {
	n := check.ByTier(t.Env, 21, 300)
	limits := map[pac.Method][]float64{}
	for _, m := range []pac.Method{pac.ClopperPearson, pac.KLInverse, pac.Hoeffding} {
		for k := range n { // With n mistakes the limit is 1, which cannot fail.
			observed := float64(k) / float64(n)
			epsilon := claim.Must(epsilonOf(pac.Bound{Method: m, Risk: observed}, int64(n), tail))
			limits[m] = append(limits[m], observed+epsilon)
		}
	}
	// The chance of failure peaks each time the risk reaches a limit.
	exact := limits[pac.ClopperPearson]
	lowest, highest, overKL, overHoeffding := 1.0, 0.0, math.Inf(-1), math.Inf(-1)
	for k, risk := range exact {
		peak := holdout.CountsOf(n, min(risk, 1)).Chance(func(j int) bool { return j < n && exact[j] <= risk })
		lowest, highest = min(lowest, peak), max(highest, peak)
		overKL = max(overKL, risk-limits[pac.KLInverse][k])
		overHoeffding = max(overHoeffding, limits[pac.KLInverse][k]-limits[pac.Hoeffding][k])
	}
	t.Add(
		check.Close("highest peak of the chance of failure", highest, tail, rounding, roundingReason),
		check.Close("lowest peak", lowest, tail, rounding, roundingReason),
		check.AtMost("largest excess over the KL limit", overKL, 0, rounding, roundingReason),
		check.AtMost("largest excess of that over Hoeffding's", overHoeffding, 0, rounding, roundingReason))
}
