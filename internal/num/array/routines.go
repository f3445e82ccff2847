package array

import (
	"math"
	"math/bits"
)

// Op is an operation on the vectors a, b and c, lane by lane.
type Op int

// The operations. Each gives NaN where an argument that it uses is NaN.
const (
	Add    Op = iota
	Sub       // a − b
	Mul       // a·b
	Div       // a/b, where a zero b counts as +0
	Min       // as Go's min
	Max       // as Go's max
	Less      // 1 if a < b, and 0 if a ≥ b
	Choose    // b if a is 1, c if a is 0, and otherwise NaN
	Neg
	Abs
	Sqrt
	Exp    // If there is a b, it may skip the lanes where that is 0.
	Spread // the first lane of a, in every lane

	ops
)

// Routine writes the first n lanes of dst, and perhaps more.
type Routine = func(dst, a, b, c *Vector, n int)

// Routines implements each [Op]. Every set must give the bits of [Portable], but for those of a NaN.
type Routines [ops]Routine

// Portable is the routines in plain Go. The loops are spelt out, since a call for each lane would
// cost more than its work. Their first lines check the pointers once, outside the loop.
var Portable = Routines{
	Add: func(dst, a, b, _ *Vector, n int) {
		_, _ = *dst, *b
		for i, x := range a[:n] {
			dst[i] = x + b[i]
		}
	},
	Sub: func(dst, a, b, _ *Vector, n int) {
		_, _ = *dst, *b
		for i, x := range a[:n] {
			dst[i] = x - b[i]
		}
	},
	Mul: func(dst, a, b, _ *Vector, n int) {
		_, _ = *dst, *b
		for i, x := range a[:n] {
			dst[i] = x * b[i]
		}
	},
	Div: func(dst, a, b, _ *Vector, n int) {
		_, _ = *dst, *b
		for i, x := range a[:n] {
			dst[i] = x / (b[i] + 0)
		}
	},
	Min: func(dst, a, b, _ *Vector, n int) {
		_, _ = *dst, *b
		for i, x := range a[:n] {
			dst[i] = min(x, b[i])
		}
	},
	Max: func(dst, a, b, _ *Vector, n int) {
		_, _ = *dst, *b
		for i, x := range a[:n] {
			dst[i] = max(x, b[i])
		}
	},
	Less: func(dst, a, b, _ *Vector, n int) {
		_, _ = *dst, *b
		for i, x := range a[:n] {
			dst[i] = truths[Bit(x < b[i])+2*Bit(x >= b[i])]
		}
	},
	Choose: func(dst, a, b, c *Vector, n int) {
		for i, x := range a[:n] {
			yes, no := -Bit(x == 1), -Bit(x == 0)
			dst[i] = math.Float64frombits(math.Float64bits(b[i])&yes | math.Float64bits(c[i])&no | ^(yes | no))
		}
	},
	Neg: func(dst, a, _, _ *Vector, n int) {
		_ = *dst
		for i, x := range a[:n] {
			dst[i] = -x
		}
	},
	Abs: func(dst, a, _, _ *Vector, n int) {
		_ = *dst
		for i, x := range a[:n] {
			dst[i] = math.Abs(x)
		}
	},
	Sqrt: func(dst, a, _, _ *Vector, n int) {
		_ = *dst
		for i, x := range a[:n] {
			dst[i] = math.Sqrt(x)
		}
	},
	Exp: func(dst, a, needed, _ *Vector, n int) {
		for rest := lanesOf(needed, n); rest != 0; rest &= rest - 1 {
			i := bits.TrailingZeros64(rest) % Width
			dst[i] = math.Exp(a[i])
		}
	},
	Spread: func(dst, a, _, _ *Vector, n int) {
		_ = *dst
		x := a[0]
		for i := range dst[:n] {
			dst[i] = x
		}
	},
}

var truths = [4]float64{math.NaN(), 1, 0}

// Bit compiles to a flag move, where a branch on noise would be mispredicted.
func Bit(holds bool) uint64 {
	if holds {
		return 1
	}
	return 0
}

// lanesOf returns a bit for each of the first n lanes in which v, if there is one, is not 0.
// A loop over these bits mispredicts one branch, where a test of each lane would mispredict many.
func lanesOf(v *Vector, n int) (set uint64) {
	if v == nil {
		return 1<<n - 1
	}
	for i := n - 1; i >= 0; i-- {
		set = 2*set + Bit(math.Float64bits(v[i])<<1 != 0)
	}
	return set
}
