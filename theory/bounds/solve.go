package bounds

import (
	"cmp"
	"context"
	"math"

	"github.com/margincheck/margincheck/internal/fail"
)

// Epsilon returns the least ε whose tail at n is at most the one given. Hoeffding's is
//
//	ε = √((ln |F| + ln(1/tail))/(2n)),
//
// which says nothing once it passes 1. The [Binomial] tail falls in steps, so its ε
// lies a rounding above a gap that can occur.
func (b Bound) Epsilon(n int64, tail float64) (float64, error) {
	if err := cmp.Or(b.validate(), validateSamples(n), validateTail(tail)); err != nil {
		return 0, err
	}
	// Positive floats are in the order of their bits. No bound needs more than 27 widths.
	low, high := int64(math.Float64bits(minEpsilon)), int64(math.Float64bits(27*b.width()))
	bits := least(low, high, func(bits int64) bool {
		return b.at(math.Float64frombits(uint64(bits))).holds(n, n, tail)
	})
	if bits == low {
		return 0, nil
	}
	return math.Float64frombits(uint64(bits)), nil
}

// Samples returns the least n from which on the tail at ε is at most the one given.
// The tails of [Binomial] and [ClopperPearson] fall in a sawtooth, so a few smaller
// n may be enough too, and the search is long. It returns an error that wraps
// model.ErrNoAnswer if n passes 1e12, or that search its limit on work.
func (b Bound) Samples(ctx context.Context, epsilon, tail float64) (int64, error) {
	if err := cmp.Or(b.validate(), validateEpsilon(epsilon), validateTail(tail)); err != nil {
		return 0, err
	}
	d := b.at(epsilon)
	smooth := d // An exact tail lies below Chernoff's, which only falls with n.
	switch b.Method {
	case Binomial:
		smooth.Method = KL
	case ClopperPearson:
		smooth.Method = KLInverse
	}
	const farthest = 1 << 52 // Whole numbers up to here are exact as floats.
	n := least(1, farthest, func(n int64) bool { return smooth.holds(n, n, tail) })
	if b.Method.exact() && n < farthest {
		var err error
		if n, err = d.descend(ctx, n, tail); err != nil {
			return 0, err
		}
	}
	switch {
	case n == farthest:
		return 0, fail.NoAnswer("n is far past the limit of 1e12")
	case n > maxSamples:
		return 0, fail.NoAnswer("n is %.4g, past the limit of 1e12", float64(n))
	}
	return n, nil
}

// least returns the first number from low to high at which a rising condition holds, or high.
func least(low, high int64, holds func(int64) bool) int64 {
	for low < high {
		if middle := low + (high-low)/2; holds(middle) {
			high = middle
		} else {
			low = middle + 1
		}
	}
	return high
}

// descend walks down from an n beyond which the bound always holds, a range at a time, until it
// meets one at which it fails. That takes several strides for each count in a standard
// deviation of the binomial.
func (d deviation) descend(ctx context.Context, n int64, tail float64) (int64, error) {
	const maxSpread, maxStrides = 1e4, 1e6
	tooLong := fail.NoAnswer("the exact search for n is too long at so small an ε; "+
		"the n of Chernoff's bound, %d, is enough", n)
	for _, s := range d.sides {
		if math.Sqrt(float64(n)*s.coin.p*s.coin.q) > maxSpread {
			return 0, tooLong
		}
	}
	for stride, strides := int64(1), 0; n > 1; strides++ {
		if strides > maxStrides {
			return 0, tooLong
		}
		if strides%1024 == 0 && ctx.Err() != nil {
			return 0, ctx.Err()
		}
		switch next := max(n-stride, 1); {
		case d.holds(next, n-1, tail):
			n, stride = next, stride+stride/8+1
		case stride == 1:
			return n, nil
		default:
			stride /= 2
		}
	}
	return n, nil
}
