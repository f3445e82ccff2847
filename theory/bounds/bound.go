package bounds

import (
	"cmp"
	"math"
	"slices"

	"github.com/margincheck/margincheck/internal/fail"
)

// Method names an inequality.
type Method string

// The methods. All but Hoeffding's are sharper because they use [Bound.Risk].
// KL(a‖b) is the divergence between coins with biases a and b.
const (
	// Hoeffding is exp(−2nε²), whatever the risk.
	Hoeffding Method = "hoeffding"
	// KL is Chernoff's bound exp(−n KL(R − ε ‖ R)), given the true risk R.
	KL Method = "kl"
	// Binomial is the exact P(Bin(n, R) ≤ n(R − ε)), given the true risk R.
	Binomial Method = "binomial"
	// KLInverse is exp(−n KL(R̂ ‖ R̂ + ε)), given the observed risk R̂.
	KLInverse Method = "kl-inverse"
	// ClopperPearson is the exact P(Bin(n, R̂ + ε) ≤ nR̂), given the observed risk R̂.
	ClopperPearson Method = "clopper-pearson"
)

// Methods returns every method, with Hoeffding's first.
func Methods() []Method { return []Method{Hoeffding, KL, Binomial, KLInverse, ClopperPearson} }

func (m Method) observed() bool { return m == KLInverse || m == ClopperPearson }
func (m Method) exact() bool    { return m == Binomial || m == ClopperPearson }

// Bound is one inequality. The zero value is Hoeffding's, one-sided, for one
// classifier that was fixed before the samples were drawn.
type Bound struct {
	Method Method
	// ClassSize is the number |F| of classifiers that the bound covers at once. It
	// multiplies the tail, and 0 means 1.
	ClassSize float64
	// TwoSided bounds |R − R̂|. Given R, the two tails are added. Given R̂, each end of
	// the interval gets half of the tail, and ε is the distance to the farther end.
	TwoSided bool
	// Risk is R or R̂, as the method says. Ties in the count of mistakes are settled on
	// the decimals that Risk and ε print as, so 100 × (0.5 − 0.1) is exactly 40. A Risk
	// of more than 15 digits is taken for a rounded fraction, so 3 × (1/3) is 1.
	Risk float64
	// Width is b − a, for a loss with values in [a, b]. Only Hoeffding takes one, and 0 means 1.
	Width float64
}

// The range in which the results are accurate.
const (
	maxSamples = 1_000_000_000_000
	minTail    = 1e-300
	minEpsilon = 1e-30
	minRisk    = 1e-15
)

func (b Bound) method() Method { return cmp.Or(b.Method, Hoeffding) }
func (b Bound) width() float64 { return cmp.Or(b.Width, 1) }

func (b Bound) validate() error {
	switch {
	case !slices.Contains(Methods(), b.method()):
		return fail.Param("method", b.Method, "must be one of %v", Methods())
	case !(0 <= b.ClassSize && b.ClassSize <= 1e300) || b.ClassSize != math.Floor(b.ClassSize):
		return fail.Param("class-size", b.ClassSize, "must be a whole number from 1 to 1e300")
	case b.Risk != 0 && !(minRisk <= b.Risk && b.Risk <= 1):
		return fail.Param("risk", b.Risk, "must be 0, or from 1e-15 to 1")
	case !(1e-10 <= b.width() && b.width() <= 1e10) || b.width() != 1 && b.method() != Hoeffding:
		return fail.Param("width", b.Width, "must be from 1e-10 to 1e10, and only Hoeffding's bound takes one")
	}
	return nil
}

func validateSamples(n int64) error {
	if n < 1 || n > maxSamples {
		return fail.Param("n", n, "must be from 1 to 1e12")
	}
	return nil
}

func validateEpsilon(epsilon float64) error {
	if !(minEpsilon <= epsilon && epsilon <= 1e30) {
		return fail.Param("epsilon", epsilon, "must be from 1e-30 to 1e30")
	}
	return nil
}

func validateTail(tail float64) error {
	if !(minTail <= tail && tail < 1) {
		return fail.Param("tail", tail, "must be at least 1e-300 and below 1")
	}
	return nil
}

// Tail returns the bound on the probability of a gap of ε or more, capped at 1. It
// is 0 only if such a gap is impossible; any other tail below 1e-300 is an error
// that wraps model.ErrNoAnswer.
func (b Bound) Tail(n int64, epsilon float64) (float64, error) {
	if err := cmp.Or(b.validate(), validateSamples(n), validateEpsilon(epsilon)); err != nil {
		return 0, err
	}
	logTail := b.at(epsilon).logTail(n, n)
	// The allowance lets through the tail of an n or ε that was solved for at the limit.
	if tail := math.Exp(logTail); tail >= minTail*(1-1e-9) || math.IsInf(logTail, -1) {
		return min(tail, 1), nil
	}
	return 0, fail.NoAnswer("the tail is 10^%.6g, below the limit of 1e-300", logTail/math.Ln10)
}

// deviation is a bound at one ε.
type deviation struct {
	Bound
	epsilon float64
	sides   []side // those that are possible
}

func (b Bound) at(epsilon float64) deviation {
	if b.method() == Hoeffding {
		return deviation{Bound: b, epsilon: epsilon}
	}
	return deviation{b, epsilon, b.sidesAt(epsilon)}
}

// logTail bounds the logarithm of the tail at every n from fewest to most. If
// they are equal, it is that logarithm.
func (d deviation) logTail(fewest, most int64) float64 {
	logCount := math.Log(cmp.Or(d.ClassSize, 1))
	if d.TwoSided && (d.method() == Hoeffding || d.Method.observed()) {
		logCount += math.Ln2
	}
	if d.method() == Hoeffding {
		gap := d.epsilon / d.width()
		return logCount - 2*float64(fewest)*gap*gap
	}
	total := math.Inf(-1)
	for _, s := range d.sides {
		one := -float64(fewest) * s.divergence
		if d.Method.exact() {
			one = s.logExact(fewest, most)
		}
		larger, smaller := max(total, one), min(total, one)
		total = larger
		if !d.Method.observed() && !math.IsInf(smaller, -1) {
			total += math.Log1p(math.Exp(smaller - larger))
		}
	}
	return logCount + total
}

// holds compares the very number that Tail returns, so that round trips are exact.
func (d deviation) holds(fewest, most int64, tail float64) bool {
	return math.Exp(d.logTail(fewest, most)) <= tail
}
