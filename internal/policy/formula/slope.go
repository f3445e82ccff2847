package formula

import (
	"math"

	"github.com/margincheck/margincheck/internal/policy/formula/interval"
)

// slope bounds the derivative of the node along the one wide variable of a box, by the chain
// rule. The bounds hold NaN if the node may jump there, or its derivative is not known.
//
// Bounds on values are loose where a variable occurs twice, as in x − x. These are not.
func (n *node) slope(b *box) interval.Interval {
	unknown := interval.Reals().OrNaN(true)
	value := n.enclose(b)
	switch {
	case value.NaN || math.IsInf(value.Hi-value.Lo, 0) || math.IsNaN(value.Hi-value.Lo):
		return unknown
	case value.Single():
		return interval.Point(0)
	case n.op == nil:
		return interval.Point(1)
	}
	first, last := n.args[0], n.args[len(n.args)-1]
	x, dx := first.enclose(b), first.slope(b)
	switch {
	case n.op == opChoose && x == interval.Point(1):
		return n.args[1].slope(b)
	case n.op == opChoose && x == interval.Point(0):
		return last.slope(b)
	case n.op.derivative != nil:
		return interval.Mul(n.op.derivative(x, value), dx)
	case len(n.args) != 2:
		return unknown
	}
	y, dy := last.enclose(b), last.slope(b)
	switch {
	case n.op == opAdd:
		return interval.Add(dx, dy)
	case n.op == opSub:
		return interval.Sub(dx, dy)
	case n.op == opMul:
		return interval.Add(interval.Mul(dx, y), interval.Mul(x, dy))
	case n.op == opDiv:
		return interval.Div(interval.Sub(dx, interval.Mul(value, dy)), y)
	case n.op == opXlogy:
		return interval.Add(interval.Xlogy(dx, y), interval.Mul(interval.Div(x, y), dy))
	case n.op == opMin || n.op == opMax:
		return interval.Hull(dx, dy)
	case n.op == opPow && y.Single():
		return interval.Mul(interval.Mul(y, interval.Pow(x, interval.Point(y.Lo-1))), dx)
	}
	return unknown
}

// derivative bounds f′ over x, given bounds on f(x).
type derivative func(x, f interval.Interval) interval.Interval

func negSlope(_, _ interval.Interval) interval.Interval  { return interval.Point(-1) }
func expSlope(_, f interval.Interval) interval.Interval  { return f }
func logSlope(x, _ interval.Interval) interval.Interval  { return interval.Div(interval.Point(1), x) }
func sqrtSlope(_, f interval.Interval) interval.Interval { return interval.Div(interval.Point(0.5), f) }
func cdfSlope(x, _ interval.Interval) interval.Interval  { return density(x) }

func absSlope(x, _ interval.Interval) interval.Interval {
	return interval.New(math.Copysign(1, x.Lo), math.Copysign(1, x.Hi))
}

func tanhSlope(_, f interval.Interval) interval.Interval {
	return interval.Sub(interval.Point(1), interval.Pow(f, interval.Point(2)))
}

func softplusSlope(_, f interval.Interval) interval.Interval {
	return interval.Monotone(func(f float64) float64 { return -math.Expm1(-f) }, interval.Reals(), f)
}
