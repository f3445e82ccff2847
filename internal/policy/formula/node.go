package formula

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/margincheck/margincheck/internal/policy/formula/interval"
	"github.com/margincheck/margincheck/model"
)

// variables is a set of the inputs that change during a run.
type variables uint16

const (
	timeVar variables = 1 << iota
	marginVar
	normVar
	queriesVar
	overlapVar
	errorVar
	memoryVar // any variable with memory

	// A rate gets a value for each of these, by [node.with], before it is evaluated.
	queriedVar
	wrongVar
	dimensionVar

	allVars = dimensionVar<<1 - 1
)

// evaluator takes its inputs by value, so that they stay in registers.
type evaluator func(s model.State, margin float64) float64

// node is one step of a formula: a constant, a variable, or an operator with its arguments.
type node struct {
	op   *operator
	args []*node
	eval evaluator

	reads     variables
	value     float64           // of a constant
	span      interval.Interval // all that a variable can be
	condition bool              // true or false, where the rest are numbers
	size      int               // nodes visited by an evaluation, at most
	key       string            // equal for nodes that compute alike
	index     int               // of a variable with memory
	term      fmt.Stringer      // what the user wrote for it, or nil
}

func constant(x float64) *node {
	return &node{
		value: x, size: 1, key: strconv.FormatFloat(x, 'g', -1, 64),
		eval: func(model.State, float64) float64 { return x },
	}
}

func truth(x float64) *node { return asCondition(constant(x)) }

func asCondition(n *node) *node {
	marked := *n
	marked.condition = true
	return &marked
}

// variable returns the input with this name.
func variable(name string) *node {
	// The spans end far past any value that a run can reach.
	const far = model.MaxNorm2
	n := &node{size: 1, key: name, span: interval.New(0, far)}
	switch name {
	case "t":
		n.reads, n.eval = timeVar, func(s model.State, _ float64) float64 { return s.T }
	case "margin":
		n.reads, n.eval = marginVar, func(_ model.State, margin float64) float64 { return margin }
		n.span.Lo = -far
	case "q":
		n.reads, n.eval = normVar, func(s model.State, _ float64) float64 { return s.Norm2 }
	case "queries":
		n.reads, n.eval = queriesVar, func(s model.State, _ float64) float64 { return s.Queries }
	case "m":
		n.reads, n.eval = overlapVar, func(s model.State, _ float64) float64 { return s.Overlap }
		n.span.Lo = -far
	case "error":
		n.reads, n.eval = errorVar, func(s model.State, _ float64) float64 { return s.Angle() / math.Pi }
		n.span.Hi = 1
	case "queried":
		n.reads, n.condition = queriedVar, true
	case "wrong":
		n.reads, n.condition = wrongVar, true
	case "d":
		n.reads = dimensionVar
	}
	return n
}

// remembered returns the variable with memory that has this index.
func remembered(i int) *node {
	return &node{
		reads: memoryVar, index: i, size: 1, key: "$" + strconv.Itoa(i), span: interval.New(-farthest, farthest),
		eval: func(s model.State, _ float64) float64 { return s.Memory[i] },
	}
}

// with returns the node with a number in place of one input.
func (n *node) with(input variables, value float64) *node {
	if n.reads&input == 0 {
		return n
	}
	if n.op == nil {
		return constant(value)
	}
	args := make([]*node, len(n.args))
	for i, arg := range n.args {
		args[i] = arg.with(input, value)
	}
	fixed := apply(n.op, args...)
	fixed.term = n.term
	return fixed
}

// explain names the innermost term that is NaN although its arguments are not. It returns "" if the node is a number.
func (n *node) explain(s model.State, margin float64) string {
	if !math.IsNaN(n.eval(s, margin)) {
		return ""
	}
	args := n.args
	if n.op == opChoose && args[0].eval(s, margin) == 0 {
		args = args[2:] // The other branch plays no part.
	}
	var values []string
	for _, arg := range args {
		if cause := arg.explain(s, margin); cause != "" {
			return cause
		}
		values = append(values, fmt.Sprintf("%.6g", arg.eval(s, margin)))
	}
	switch {
	case n.term == nil:
		return ""
	case len(values) == 0 || slices.Contains(values, "NaN"): // The NaN arose inside a function that is written out.
		return fmt.Sprintf("%v is NaN", n.term)
	}
	return fmt.Sprintf("%v is NaN, from %s", n.term, strings.Join(values, " and "))
}

// apply returns op(args), worked out at once if the arguments are constants.
func apply(op *operator, args ...*node) *node {
	n := &node{op: op, args: args, size: 1, key: "(" + op.name}
	for _, arg := range args {
		n.reads |= arg.reads
		n.size += arg.size
		n.key += " " + arg.key
	}
	n.key += ")"
	n.eval = compile(op, args)
	if n.reads == 0 {
		n = constant(n.eval(model.State{}, 0))
	}
	return n
}

// compile returns the closure of op(args). The commonest operators are spelt
// out, which saves a call for each.
func compile(op *operator, args []*node) evaluator {
	a := args[0].eval
	switch {
	case op == opAbs && args[0].key == "margin":
		return func(_ model.State, margin float64) float64 { return math.Abs(margin) }
	case len(args) == 1:
		f := op.unary
		return func(s model.State, margin float64) float64 { return f(a(s, margin)) }
	}
	b := args[1].eval
	switch op {
	case opAdd:
		return func(s model.State, margin float64) float64 { return a(s, margin) + b(s, margin) }
	case opMul:
		return func(s model.State, margin float64) float64 { return a(s, margin) * b(s, margin) }
	case opDiv:
		return func(s model.State, margin float64) float64 { return interval.Quotient(a(s, margin), b(s, margin)) }
	case opLess:
		return func(s model.State, margin float64) float64 { return interval.Below(a(s, margin), b(s, margin)) }
	case opChoose:
		otherwise := args[2].eval
		return func(s model.State, margin float64) float64 {
			switch a(s, margin) {
			case 1:
				return b(s, margin)
			case 0:
				return otherwise(s, margin)
			}
			return math.NaN()
		}
	}
	f := op.binary
	return func(s model.State, margin float64) float64 { return f(a(s, margin), b(s, margin)) }
}

// box is a set of inputs. Those in wide have a range, and the rest are as in state.
type box struct {
	state        model.State
	wide         variables
	time, margin interval.Interval
}

// enclose bounds the node's values over a box.
func (n *node) enclose(b *box) interval.Interval {
	switch {
	case n.reads&b.wide == 0:
		return interval.Point(n.eval(b.state, b.margin.Lo))
	case n.op == nil && n.reads == timeVar:
		return b.time
	case n.op == nil && n.reads == marginVar:
		return b.margin
	case n.op == nil:
		return n.span
	}
	first := n.args[0].enclose(b)
	switch len(n.args) {
	case 1:
		return n.op.unaryRange(first)
	case 2:
		return n.op.binaryRange(first, n.args[1].enclose(b))
	}
	result := interval.Empty().OrNaN(first.NaN)
	if first.Contains(1) {
		result = interval.Hull(result, n.args[1].enclose(b))
	}
	if first.Contains(0) {
		result = interval.Hull(result, n.args[2].enclose(b))
	}
	return result
}
