package boundary

import (
	"math/big"
	"math/bits"
	"regexp"
	"strings"

	"github.com/margincheck/margincheck/internal/fail"
)

// Tally counts a set of rows, and the positives among them.
type Tally struct{ TP, Count int }

func (t Tally) plus(u Tally) Tally  { return Tally{t.TP + u.TP, t.Count + u.Count} }
func (t Tally) minus(u Tally) Tally { return Tally{t.TP - u.TP, t.Count - u.Count} }

func (t *Tally) add(positive bool) {
	t.Count++
	if positive {
		t.TP++
	}
}

// beats orders selections: more positives, and then fewer rows.
func (t Tally) beats(u Tally) bool { return t.TP > u.TP || t.TP == u.TP && t.Count < u.Count }

// Precision returns TP/Count, or NaN for no rows.
func (t Tally) Precision() float64 { return float64(t.TP) / float64(t.Count) }

// Recall returns the share of all the positives that t holds, or NaN if there are none.
func (t Tally) Recall(all Tally) float64 { return float64(t.TP) / float64(all.TP) }

// Bound is the least precision allowed, as an exact fraction in (0, 1].
type Bound struct{ Num, Den uint64 }

// Allows reports whether TP·Den ≥ Num·Count, in 128 bits. The empty selection is allowed.
func (b Bound) Allows(t Tally) bool {
	haveHigh, haveLow := bits.Mul64(uint64(t.TP), b.Den)
	needHigh, needLow := bits.Mul64(uint64(t.Count), b.Num)
	return haveHigh > needHigh || haveHigh == needHigh && haveLow >= needLow
}

var boundSyntax = regexp.MustCompile(`^(?:[1-9]\d{0,18}/[1-9]\d{0,18}|\+?\d{0,20}\.?\d{0,40}(?:[eE][+-]?\d{1,2})?)$`)

// ParseBound reads 0.7, 70% or 2/3 with no rounding.
func ParseBound(text string) (Bound, error) {
	text, percent := strings.CutSuffix(strings.TrimSpace(text), "%")
	text = strings.TrimSpace(text)
	value, ok := new(big.Rat), boundSyntax.MatchString(text)
	if ok {
		_, ok = value.SetString(text)
	}
	if ok && percent {
		value.Quo(value, big.NewRat(100, 1))
	}
	if !ok || value.Sign() <= 0 || value.Cmp(big.NewRat(1, 1)) > 0 {
		return Bound{}, fail.Invalid("must be above 0 and at most 1, such as 0.7, 70%% or 2/3")
	}
	if !value.Denom().IsUint64() {
		return Bound{}, fail.Invalid("must have at most 19 decimal places")
	}
	return Bound{value.Num().Uint64(), value.Denom().Uint64()}, nil
}

// String returns a decimal where one is exact and short enough to read back, or else a fraction.
func (b Bound) String() string {
	value := new(big.Rat).SetFrac(new(big.Int).SetUint64(b.Num), new(big.Int).SetUint64(b.Den))
	if places, exact := value.FloatPrec(); exact && places <= 40 {
		return value.FloatString(places)
	}
	return value.String()
}
