package formula

import (
	"math"

	"github.com/margincheck/margincheck/internal/num/array"
	"github.com/margincheck/margincheck/model"
)

// Lanes is the inputs of a formula in many runs that share their time.
type Lanes struct {
	Time                 *float64
	D                    float64
	Margin               *array.Vector // ω for a policy, and h for a rule
	Overlap, Perp, Norm2 *array.Vector
	Queries              *array.Vector // their number, not yet divided by D
	Memory               []array.Vector

	// Only the rates of variables read these.
	Queried *array.Vector // 1 or 0
	Signed  *array.Vector // h
}

// OfRule returns the formula of a rule from [CompileRule], with h as its margin, and nil for any other rule.
func OfRule(rule model.Rule) *Expr {
	switch r := rule.(type) {
	case *fixedRule:
		return r.gain.formula
	case *statefulRule:
		return r.Expr
	}
	return nil
}

// Condition reports whether the formula's only values are 0, 1 and NaN.
func (e *Expr) Condition() bool { return e.root.condition }

// Append appends the formula to a program, and returns the vector that will hold
// the bits that its closures give. A part that reads only t is worked out once for all lanes.
func (e *Expr) Append(program *array.Program, in Lanes) *array.Vector {
	return arrayCompiler{program, in, map[string]*array.Vector{}}.vector(e.root)
}

// AppendProb is [Expr.Append] with the allowance for rounding that [Policy.Prob] makes.
func (p *Policy) AppendProb(program *array.Program, in Lanes) *array.Vector {
	prob := p.Append(program, in)
	if bounds := p.root.enclose(anywhere()); 0 <= bounds.Lo && bounds.Hi <= 1 {
		return prob
	}
	nearest := program.Apply(array.Min, program.Apply(array.Max, prob, array.Constant(0)), array.Constant(1))
	distance := program.Apply(array.Abs, program.Apply(array.Sub, prob, nearest))
	return program.Apply(array.Choose, program.Apply(array.Less, distance, array.Constant(rounding)), nearest, prob)
}

// AppendRates is [Expr.Append] for the rate of each variable.
func (p *Policy) AppendRates(program *array.Program, in Lanes) (rates []*array.Vector) {
	c := arrayCompiler{program, in, map[string]*array.Vector{}}
	for _, rate := range p.rates {
		rates = append(rates, c.vector(rate))
	}
	return rates
}

type arrayCompiler struct {
	*array.Program
	in   Lanes
	done map[string]*array.Vector // by the key of a node
}

var arrayOps = map[string]array.Op{
	opAdd.name: array.Add, opSub.name: array.Sub, opMul.name: array.Mul, opDiv.name: array.Div,
	opMin.name: array.Min, opMax.name: array.Max, opLess.name: array.Less, opChoose.name: array.Choose,
	opNeg.name: array.Neg, opAbs.name: array.Abs, "sqrt": array.Sqrt, "exp": array.Exp,
}

func (c arrayCompiler) vector(n *node) *array.Vector {
	if c.done[n.key] == nil {
		c.done[n.key] = c.compile(n)
	}
	return c.done[n.key]
}

func (c arrayCompiler) compile(n *node) *array.Vector {
	switch {
	case n.reads == 0:
		return array.Constant(n.value)
	case n.reads == timeVar:
		return c.Shared(func() float64 { return n.eval(model.State{T: *c.in.Time}, 0) })
	case n.op == nil:
		return c.variable(n)
	}
	args := make([]*array.Vector, len(n.args))
	for i, arg := range n.args {
		args[i] = c.vector(arg)
	}
	a, b := args[0], args[len(args)-1]
	switch op, has := arrayOps[n.op.name]; {
	case has:
		return c.Apply(op, args...)
	case n.op == opNot:
		return c.Apply(array.Sub, c.vector(constant(1)), a)
	case n.op == opPow && n.args[1].key == "2":
		return c.Apply(array.Mul, a, a)
	case len(args) == 1:
		return c.Each(func(i int) float64 { return n.op.unary(a[i]) })
	}
	return c.Each(func(i int) float64 { return n.op.binary(a[i], b[i]) })
}

func (c arrayCompiler) variable(n *node) *array.Vector {
	switch n.reads {
	case marginVar:
		return c.in.Margin
	case normVar:
		return c.in.Norm2
	case queriesVar:
		return c.Apply(array.Div, c.in.Queries, array.Constant(c.in.D))
	case overlapVar:
		return c.in.Overlap
	case memoryVar:
		return &c.in.Memory[n.index]
	case queriedVar:
		return c.in.Queried
	case wrongVar:
		return c.Apply(array.Mul, c.in.Queried, c.Apply(array.Less, c.in.Signed, c.vector(constant(0))))
	}
	// The error changes only when the student learns, and is slow to work out.
	overlap, perp, known := array.Constant(math.NaN()), new(array.Vector), new(array.Vector)
	return c.Each(func(i int) float64 {
		s := model.State{Overlap: c.in.Overlap[i], Perp: c.in.Perp[i]}
		if s.Overlap != overlap[i] || s.Perp != perp[i] {
			overlap[i], perp[i], known[i] = s.Overlap, s.Perp, n.eval(s, 0)
		}
		return known[i]
	})
}
