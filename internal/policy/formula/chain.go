package formula

import (
	"slices"

	"github.com/expr-lang/expr/ast"
)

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
