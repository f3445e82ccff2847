package bounds

import (
	"fmt"
	"math"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/internal/num/stats"
	"github.com/margincheck/margincheck/internal/oracle/holdout"
	pac "github.com/margincheck/margincheck/theory/bounds"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

func tailClaims() []verify.Claim {
	widthNotSquared := func(b pac.Bound, n int64, epsilon float64) (float64, error) {
		b.Width = math.Sqrt(b.Width)
		return b.Tail(n, epsilon)
	}
	oneSided := func(b pac.Bound, n int64, epsilon float64) (float64, error) {
		b.TwoSided = false
		return b.Tail(n, epsilon)
	}
	hoeffdingForKL := func(b pac.Bound, n int64, epsilon float64) (float64, error) {
		if b.Method == pac.KL {
			b.Method = pac.Hoeffding
		}
		return b.Tail(n, epsilon)
	}
	return []verify.Claim{
		claim.New(verify.Claim{
			ID: "bounds/hoeffding", Source: hoeffding,
			Statement: "A mean of values in [a, b] strays by ε " +
				"with probability at most exp(−2nε²/(b − a)²) on each side.",
			Sides: [2]string{"the formula", "enumerated binomial tails, and sampled bounded variables"},
		}, hoeffdingTest, pac.Bound.Tail, map[string]tailFunc{
			"exponent doubled":  withGap(math.Sqrt2),
			"exponent halved":   withGap(1 / math.Sqrt2),
			"width not squared": widthNotSquared,
			"one side for two":  oneSided,
		}),
		claim.New(verify.Claim{
			ID: "bounds/sharper", Source: "Chernoff (1952); " + hoeffding,
			Statement: "Exact tail ≤ exp(−n KL) ≤ Hoeffding, and the KL bound is loose by a factor of at most √(2n).",
			Sides:     [2]string{"the three formulas", "enumerated binomial tails"},
		}, sharperTest, pac.Bound.Tail, map[string]tailFunc{
			"a tie left out":           withGap(1 + 1e-12),
			"Hoeffding in place of KL": hoeffdingForKL,
		}),
	}
}

// exactCase is a gap that can occur, and the enumerated chances of reaching it.
type exactCase struct {
	n             int64
	risk, epsilon float64
	below, either float64 // on one side, and on two
}

// exactCases counts in hundredths, so that a tie is a matter of whole numbers.
func exactCases() (cases []exactCase) {
	for _, n := range []int{100, 400} {
		for _, risk := range []int{2, 10, 30, 50, 85} {
			law := holdout.CountsOf(n, float64(risk)/100)
			for gap := 1; gap < min(risk, 40); gap += 3 {
				cases = append(cases, exactCase{
					n: int64(n), risk: float64(risk) / 100, epsilon: float64(gap) / 100,
					below:  law.Chance(func(k int) bool { return 100*k <= n*(risk-gap) }),
					either: law.Chance(func(k int) bool { return 100*k <= n*(risk-gap) || 100*k >= n*(risk+gap) }),
				})
			}
		}
	}
	return cases
}

func (f tailFunc) at(b pac.Bound, n int64, epsilon float64) float64 {
	return claim.Must(f(b, n, epsilon))
}

func hoeffdingTest(t *claim.T, formula tailFunc) {
	oneSide, twoSides := math.Inf(-1), math.Inf(-1)
	for _, c := range exactCases() {
		oneSide = max(oneSide, logRatio(c.below, formula.at(pac.Bound{}, c.n, c.epsilon)))
		twoSides = max(twoSides, logRatio(c.either, formula.at(pac.Bound{TwoSided: true}, c.n, c.epsilon)))
	}
	const printed = "half a unit of the last digit given"
	example := holdout.CountsOf(100, 0.5).Chance(func(k int) bool { return k <= 40 })
	t.Add(
		check.AtMost("largest ln(exact/bound), one side", oneSide, 0, rounding, roundingReason),
		check.AtMost("largest ln(exact/bound), two sides", twoSides, 0, rounding, roundingReason),
		check.Close("exact tail at n = 100, p = ½, ε = 0.1", example, 0.02844, 5e-6, printed),
		check.Close("its bound", formula.at(pac.Bound{}, 100, 0.1), 0.1353, 5e-5, printed),
		check.Close("its bound on two sides", formula.at(pac.Bound{TwoSided: true}, 100, 0.1), 0.2707, 5e-5, printed))
	for _, v := range boundedVariables() {
		const n, low, high, epsilon = 10, -1.0, 7.0, 1.5
		source := rng.New(t.Seed, rng.Key(v.name))
		var strayed stats.Moments
		for range check.ByTier(t.Env, 10_000, 1_000_000) {
			var sum float64
			for range n {
				sum += low + (high-low)*v.shape(source.Float64())
			}
			strayed.Add(numeric.Indicator(sum/n-(low+(high-low)*v.mean) >= epsilon))
		}
		t.Add(check.MeanOf(strayed).AtMost(
			fmt.Sprintf("tail of %s values in [%g, %g]", v.name, low, high),
			formula.at(pac.Bound{Width: high - low}, n, epsilon), check.ByTier(t.Env, 0.05, 0.005)))
	}
}

// variable is a function of a uniform variate, with values in [0, 1].
type variable struct {
	name  string
	shape func(u float64) float64
	mean  float64
}

func boundedVariables() []variable {
	return []variable{
		{"uniform", func(u float64) float64 { return u }, 0.5},
		{"skewed", func(u float64) float64 { return u * u * u }, 0.25},
		{"two-point", math.Round, 0.5},
	}
}

func sharperTest(t *claim.T, formula tailFunc) {
	var mismatch float64
	exactOverKL, klOverHoeffding, looseness := math.Inf(-1), math.Inf(-1), math.Inf(-1)
	for _, c := range exactCases() {
		at := func(m pac.Method, twoSided bool) float64 {
			return formula.at(pac.Bound{Method: m, Risk: c.risk, TwoSided: twoSided}, c.n, c.epsilon)
		}
		for twoSided, exact := range map[bool]float64{false: c.below, true: c.either} {
			mismatch = max(mismatch, math.Abs(logRatio(at(pac.Binomial, twoSided), exact)))
			exactOverKL = max(exactOverKL, logRatio(exact, at(pac.KL, twoSided)))
			klOverHoeffding = max(klOverHoeffding, logRatio(at(pac.KL, twoSided), at(pac.Hoeffding, twoSided)))
		}
		// By Stirling's bounds, the mass at a whole count alone is at least exp(−n KL)/√(2n).
		looseness = max(looseness, at(pac.KL, false)/c.below/math.Sqrt(2*float64(c.n)))
	}
	t.Add(
		check.Close("largest |ln(binomial formula/enumeration)|", mismatch, 0, rounding, roundingReason),
		check.AtMost("largest ln(exact/KL)", exactOverKL, 0, rounding, roundingReason),
		check.AtMost("largest ln(KL/Hoeffding)", klOverHoeffding, 0, rounding, roundingReason),
		check.AtMost("largest KL/exact, over √(2n)", looseness, 1, rounding, roundingReason))
}
