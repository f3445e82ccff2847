package formula

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
	symbols "github.com/expr-lang/expr/parser/operator"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/model"
)

// Limits on a formula.
const (
	maxLength = 2000 // characters
	maxDepth  = 100  // operations inside one another
	maxSize   = 1000 // operations in all, once sign, % and == are written out
)

// clause is the formula proper, or a part of the text after it.
type clause struct {
	text   string
	offset int // characters before it in the whole text
}

// errorAt points at the character with this index in the clause.
func (c clause) errorAt(index int, format string, args ...any) error {
	const shown = 12
	runes := []rune(c.text)
	index = min(max(index, 0), len(runes))
	where := "the end"
	if rest := runes[index:]; len(rest) > 0 {
		where = fmt.Sprintf("%q", string(rest[:min(len(rest), shown)]))
	}
	return fail.Invalid("column %d of the formula, at %s: %s", c.offset+index+1, where, fmt.Sprintf(format, args...))
}

func (c clause) parse() (ast.Node, error) {
	// The parser would take these for comments or a pipe, or reject them obscurely.
	for _, trap := range [][2]string{
		{"//", "write floor(a/b) to divide whole numbers"},
		{"/*", "unexpected *"},
		{"|", "write abs(x) for |x|, and or between conditions"},
		{"&", "write and between conditions"},
	} {
		masked := strings.NewReplacer("||", "  ", "&&", "  ").Replace(c.text)
		if i := strings.Index(masked, trap[0]); i >= 0 {
			return nil, c.errorAt(utf8.RuneCountInString(c.text[:i]), "%s", trap[1])
		}
	}
	tree, err := parser.Parse(c.text)
	if syntax, ok := errors.AsType[*file.Error](err); ok {
		if strings.HasSuffix(syntax.Message, "EOF") || strings.Contains(syntax.Message, "end of expression") {
			return nil, c.errorAt(len(c.text), "a value or a closing bracket is missing")
		}
		return nil, c.errorAt(syntax.From, "%s", strings.Join(strings.Fields(syntax.Message), " "))
	}
	if err != nil {
		return nil, c.errorAt(0, "%v", err)
	}
	return tree.Node, nil
}

// translator turns the parser's tree into nodes.
type translator struct {
	clause
	// lookUp returns the node that a name stands for, or the reason that there is none.
	lookUp func(name string) (*node, error)
	depth  int
	done   map[ast.Node]*node // A chain names its inner terms twice.
}

func (t *translator) reject(at ast.Node, format string, args ...any) error {
	return t.errorAt(at.Location().From, format, args...)
}

func (t *translator) translate(tree ast.Node) (*node, error) {
	if n, ok := t.done[tree]; ok {
		return n, nil
	}
	if t.done == nil {
		t.done = map[ast.Node]*node{}
	}
	t.depth++
	if t.depth > maxDepth {
		return nil, t.reject(tree, "operations are nested more than %d deep", maxDepth)
	}
	n, err := t.dispatch(tree)
	t.depth--
	if err == nil && n.size > maxSize {
		return nil, t.reject(tree, "the formula has more than %d operations", maxSize)
	}
	if err == nil && n.term == nil {
		n.term = tree
	}
	t.done[tree] = n
	return n, err
}

func (t *translator) dispatch(tree ast.Node) (*node, error) {
	switch x := tree.(type) {
	case *ast.IntegerNode:
		return constant(float64(x.Value)), nil
	case *ast.FloatNode:
		return constant(x.Value), nil
	case *ast.BoolNode:
		return truth(numeric.Indicator(x.Value)), nil
	case *ast.IdentifierNode:
		n, err := t.lookUp(x.Value)
		if err != nil && !errors.Is(err, model.ErrInvalid) { // An error inside a named term has its own column.
			return nil, t.reject(x, "%v", err)
		}
		return n, err
	case *ast.UnaryNode:
		return t.prefix(x)
	case *ast.BinaryNode:
		return t.infix(x)
	case *ast.ConditionalNode:
		return t.conditional(x)
	case *ast.BuiltinNode:
		return t.call(x, x.Name, x.Arguments)
	case *ast.CallNode:
		if callee, ok := x.Callee.(*ast.IdentifierNode); ok {
			return t.call(x, callee.Value, x.Arguments)
		}
	}
	return nil, t.reject(tree, "a formula has only numbers, names, operators and functions")
}

func (t *translator) each(trees ...ast.Node) ([]*node, error) {
	nodes := make([]*node, len(trees))
	for i, tree := range trees {
		var err error
		if nodes[i], err = t.translate(tree); err != nil {
			return nil, err
		}
	}
	return nodes, nil
}

func (t *translator) prefix(x *ast.UnaryNode) (*node, error) {
	n, err := t.translate(x.Node)
	switch {
	case err != nil || x.Operator == "+":
		return n, err
	case x.Operator == "-":
		return apply(opNeg, n), nil
	case !n.condition: // "not a < b" parses as "(not a) < b", which nobody means.
		return nil, t.reject(x, "%s needs a condition, as in not (a < b)", x.Operator)
	}
	return not(n), nil
}

func (t *translator) infix(x *ast.BinaryNode) (*node, error) {
	sides, err := t.each(x.Left, x.Right)
	if err != nil {
		return nil, err
	}
	if symbols.IsBoolean(x.Operator) && !(sides[0].condition && sides[1].condition) {
		return nil, t.reject(x, "%s needs a condition on each side; to scale a probability, multiply", x.Operator)
	}
	combine := infixes[x.Operator]
	if combine == nil {
		return nil, t.reject(x, "formulas have no operator %s", x.Operator)
	}
	if inner := t.chainedTo(x); inner != nil && !sides[1].condition {
		return and(sides[0], combine(t.done[inner], sides[1])), nil
	}
	return combine(sides[0], sides[1]), nil
}

func (t *translator) conditional(x *ast.ConditionalNode) (*node, error) {
	if x.Exp1 == x.Cond {
		return nil, t.reject(x.Cond, "write a choice as condition ? a : b")
	}
	parts, err := t.each(x.Cond, x.Exp1, x.Exp2)
	if err != nil {
		return nil, err
	}
	if !parts[0].condition {
		return nil, t.reject(x.Cond, "a choice needs a condition, as in t < 1 ? a : b")
	}
	return choose(parts[0], parts[1], parts[2]), nil
}

func (t *translator) call(at ast.Node, name string, arguments []ast.Node) (*node, error) {
	i := slices.IndexFunc(functions, func(f function) bool { return f.name == name })
	if form, known := otherFunctions[name]; known {
		return nil, t.reject(at, "write %s for %s", form, name)
	}
	if i < 0 {
		if _, err := t.lookUp(name); err == nil {
			return nil, t.reject(at, "%s is not a function; write %[1]s for its present value, "+
				"or %[1]s*(x) for a product", name)
		}
		var names []string
		for _, f := range functions {
			names = append(names, f.name)
		}
		return nil, t.reject(at, "unknown function %s; the functions are %s", name, strings.Join(names, ", "))
	}
	f := functions[i]
	if f.arity == 0 && len(arguments) < 2 || f.arity > 0 && len(arguments) != f.arity {
		wanted := [...]string{"two or more arguments", "one argument", "two arguments"}[f.arity]
		return nil, t.reject(at, "%s takes %s", name, wanted)
	}
	args, err := t.each(arguments...)
	if err != nil {
		return nil, err
	}
	return f.build(args), nil
}

var comparisons = []string{"<", "<=", ">", ">=", "==", "!="}

// chainedTo returns b if x is the second comparison of a chain such as a < b == c, and
// otherwise nil. The parser chains only <, <=, > and >=, and reads that one as (a < b) == c.
func (t *translator) chainedTo(x *ast.BinaryNode) ast.Node {
	left, ok := x.Left.(*ast.BinaryNode)
	if !ok || !slices.Contains(comparisons, x.Operator) || t.closesBetween(left.Location().From, x.Location().From) {
		return nil
	}
	if link, ok := left.Right.(*ast.BinaryNode); ok && left.Operator == "&&" { // The parser's own chain.
		left = link
	}
	if !slices.Contains(comparisons, left.Operator) {
		return nil
	}
	return left.Right
}

// closesBetween reports whether a bracket that is open at one character has closed by a later one.
func (c clause) closesBetween(from, to int) bool {
	depth := 0
	for _, r := range []rune(c.text)[from:to] {
		switch r {
		case '(':
			depth++
		case ')':
			depth--
			if depth < 0 {
				return true
			}
		}
	}
	return false
}
