package formula

import (
	"math"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/internal/policy/formula/interval"
)

// operator is a function of numbers, with its bounds over intervals. Only
// opLess and opFloor jump: every other jump is written in terms of them.
type operator struct {
	name        string
	unary       func(x float64) float64
	unaryRange  func(a interval.Interval) interval.Interval
	binary      func(x, y float64) float64
	binaryRange func(a, b interval.Interval) interval.Interval
	// landmarks are the arguments at which a unary function has a kink or levels
	// off. Between two of them, an integrator cannot overlook a feature.
	landmarks []float64
}

var (
	opAdd = &operator{name: "+", binaryRange: interval.Add}
	opSub = &operator{name: "-", binary: func(x, y float64) float64 { return x - y }, binaryRange: interval.Sub}
	opMul = &operator{name: "*", binaryRange: interval.Mul}
	opDiv = &operator{name: "/", binaryRange: interval.Div}
	opPow = &operator{name: "pow", binary: interval.Power, binaryRange: interval.Pow}
	opMin = &operator{name: "min", binary: func(x, y float64) float64 { return min(x, y) }, binaryRange: interval.Min}
	opMax = &operator{name: "max", binary: func(x, y float64) float64 { return max(x, y) }, binaryRange: interval.Max}

	opXlogy = &operator{name: "xlogy", binary: interval.TimesLog, binaryRange: interval.Xlogy}

	opLess   = &operator{name: "<", binaryRange: interval.Less}
	opChoose = &operator{name: "?"}

	opNeg   = monotone("neg", func(x float64) float64 { return -x }, interval.Reals())
	opAbs   = &operator{name: "abs", unary: math.Abs, unaryRange: interval.Abs, landmarks: []float64{0}}
	opCos   = &operator{name: "cos", unary: math.Cos, unaryRange: interval.Cos}
	opTan   = &operator{name: "tan", unary: math.Tan, unaryRange: interval.Tan}
	opNot   = monotone("not", func(x float64) float64 { return 1 - x }, interval.Reals())
	opFloor = monotone("floor", math.Floor, interval.Reals())
	opExp   = monotone("exp", math.Exp, interval.Reals(), -40, -8, 8, 40)
)

// sigmoid returns 1/(1 + e⁻ˣ), which is 0 where e⁻ˣ overflows.
func sigmoid(x []*node) *node {
	return apply(opDiv, constant(1), apply(opAdd, constant(1), apply(opExp, apply(opNeg, x[0]))))
}

func softplus(x float64) float64 { return max(x, 0) + math.Log1p(math.Exp(-math.Abs(x))) }

func density(a interval.Interval) interval.Interval {
	return interval.Monotone(numeric.NormalPDF, interval.Reals(), interval.Abs(a))
}

func monotone(name string, f func(float64) float64, domain interval.Interval, landmarks ...float64) *operator {
	return &operator{
		name: name, unary: f, landmarks: landmarks,
		unaryRange: func(a interval.Interval) interval.Interval { return interval.Monotone(f, domain, a) },
	}
}

// function is a name that a formula may call.
type function struct {
	name  string
	arity int // or 0, for two or more
	build func(args []*node) *node
}

func unary(op *operator) function {
	return function{op.name, 1, func(x []*node) *node { return apply(op, x[0]) }}
}

func chained(op *operator) function {
	return function{op.name, 0, func(x []*node) *node {
		result := x[0]
		for _, next := range x[1:] {
			result = apply(op, result, next)
		}
		return result
	}}
}

var functions = listFunctions()

func listFunctions() []function {
	reals, positive, unit := interval.Reals(), interval.New(0, math.Inf(1)), interval.New(-1, 1)
	bell := []float64{-9, -3, 3, 9}
	return []function{
		unary(opAbs), chained(opMin), chained(opMax),
		{"sign", 1, func(x []*node) *node { return apply(opSub, less(constant(0), x[0]), less(x[0], constant(0))) }},
		unary(opFloor),
		{"ceil", 1, func(x []*node) *node { return apply(opNeg, apply(opFloor, apply(opNeg, x[0]))) }},
		unary(monotone("sqrt", math.Sqrt, positive, 0)),
		{"pow", 2, func(x []*node) *node { return apply(opPow, x...) }},
		unary(opExp),
		unary(monotone("log", math.Log, positive, 0)),
		unary(monotone("log1p", math.Log1p, interval.New(-1, math.Inf(1)), -1)),
		unary(monotone("log2", math.Log2, positive, 0)),
		unary(monotone("log10", math.Log10, positive, 0)),
		{"sigmoid", 1, sigmoid},
		unary(monotone("softplus", softplus, reals, -40, -8, 8, 40)),
		{"xlogy", 2, func(x []*node) *node { return apply(opXlogy, x...) }},
		unary(&operator{name: "sin", unary: math.Sin, unaryRange: interval.Sin}),
		unary(opCos), unary(opTan),
		unary(monotone("asin", math.Asin, unit)),
		unary(monotone("acos", math.Acos, unit)),
		unary(monotone("atan", math.Atan, reals, -3, 3)),
		unary(monotone("tanh", math.Tanh, reals, -20, -3, 3, 20)),
		unary(monotone("erf", math.Erf, reals, bell...)),
		unary(monotone("erfc", math.Erfc, reals, bell...)),
		unary(&operator{name: "normpdf", unary: numeric.NormalPDF, unaryRange: density, landmarks: bell}),
		unary(monotone("normcdf", numeric.NormalCDF, reals, bell...)),
		unary(monotone("norminv", numeric.NormalQuantile, interval.New(0, 1))),
	}
}

func less(a, b *node) *node   { return asCondition(apply(opLess, a, b)) }
func not(a *node) *node       { return asCondition(apply(opNot, a)) }
func and(a, b *node) *node    { return choose(a, b, truth(0)) }
func or(a, b *node) *node     { return choose(a, truth(1), b) }
func differ(a, b *node) *node { return or(less(a, b), less(b, a)) }

func choose(condition, then, otherwise *node) *node {
	n := apply(opChoose, condition, then, otherwise)
	n.condition = then.condition && otherwise.condition
	return n
}

func binary(op *operator) func(a, b *node) *node {
	return func(a, b *node) *node { return apply(op, a, b) }
}

// infixes holds the symbols that may stand between two values.
var infixes = map[string]func(a, b *node) *node{
	"+": binary(opAdd), "-": binary(opSub), "*": binary(opMul), "/": binary(opDiv),
	"^": binary(opPow), "**": binary(opPow),
	"%": func(a, b *node) *node { return apply(opSub, a, apply(opMul, b, apply(opFloor, apply(opDiv, a, b)))) },

	"<":  less,
	">":  func(a, b *node) *node { return less(b, a) },
	"<=": func(a, b *node) *node { return not(less(b, a)) },
	">=": func(a, b *node) *node { return not(less(a, b)) },
	"==": func(a, b *node) *node { return not(differ(a, b)) },
	"!=": differ,

	"and": and, "&&": and, "or": or, "||": or,
}
