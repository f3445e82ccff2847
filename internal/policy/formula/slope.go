package formula

import (
	"math"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/internal/policy/formula/interval"
)

var unknownSlope = interval.Reals().OrNaN(true)

// slope bounds the node over a box, and its derivative along the box's one wide variable, by the
// chain rule. The bounds on the slope hold NaN if the node may jump there, or its derivative is not known.
//
// Bounds on values are loose where a variable occurs twice, as in x − x. Those on slopes are much less so.
func (n *node) slope(b *box) (value, slope interval.Interval) {
	switch {
	case n.reads&b.wide == 0:
		value = n.enclose(b)
		return value, interval.Point(0).OrNaN(!numeric.Finite(value.Lo))
	case n.op == nil:
		return n.enclose(b), interval.Point(1)
	}
	x, dx := n.args[0].slope(b)
	switch {
	case n.op == opChoose && x == interval.Point(1):
		return n.args[1].slope(b)
	case n.op == opChoose && x == interval.Point(0):
		return n.args[2].slope(b)
	case n.op == opChoose:
		return n.enclose(b), unknownSlope
	case len(n.args) == 1:
		value = n.op.unaryRange(x)
		slope = interval.Mul(n.op.derivative(value, x), dx)
	default:
		y, dy := n.args[1].slope(b)
		value = n.op.binaryRange(x, y)
		slope = n.op.binarySlope(value, x, dx, y, dy)
	}
	if value.Single() && !value.NaN {
		return value, interval.Point(0)
	}
	return value, slope.OrNaN(value.NaN || !numeric.Finite(value.Hi-value.Lo)) // A pole is a jump.
}

// binarySlope bounds the derivative of f = op(x, y).
func (op *operator) binarySlope(f, x, dx, y, dy interval.Interval) interval.Interval {
	switch {
	case op == opAdd:
		return interval.Add(dx, dy)
	case op == opSub:
		return interval.Sub(dx, dy)
	case op == opMul:
		return interval.Add(interval.Mul(dx, y), interval.Mul(x, dy))
	case op == opDiv:
		return interval.Div(interval.Sub(dx, interval.Mul(f, dy)), y)
	case op == opXlogy:
		return interval.Add(interval.Xlogy(dx, y), interval.Mul(interval.Div(x, y), dy))
	case op == opMin || op == opMax:
		return interval.Hull(dx, dy)
	case op == opPow && y.Single():
		return interval.Mul(interval.Mul(y, interval.Pow(x, interval.Point(y.Lo-1))), dx)
	}
	return unknownSlope
}

// derivative bounds df/dx for f = op(x), given bounds on f and x.
func (op *operator) derivative(f, x interval.Interval) interval.Interval {
	switch op.name {
	case "neg":
		return interval.Point(-1)
	case "abs":
		return interval.New(math.Copysign(1, x.Lo), math.Copysign(1, x.Hi))
	case "exp":
		return f
	case "log":
		return interval.Div(interval.Point(1), x)
	case "sqrt":
		return interval.Div(interval.Point(0.5), f)
	case "normcdf":
		return density(x)
	case "tanh":
		return interval.Sub(interval.Point(1), interval.Pow(f, interval.Point(2)))
	case "softplus":
		return interval.Monotone(func(f float64) float64 { return -math.Expm1(-f) }, interval.Reals(), f)
	}
	return unknownSlope
}
