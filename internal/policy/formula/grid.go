package formula

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/expr-lang/expr/ast"
	"gonum.org/v1/gonum/floats"

	"github.com/margincheck/margincheck/internal/num/numeric"
)

// maxGrid limits the combinations of a formula's parameters.
const maxGrid = 1000

// parameter is a name with one value, or with a grid of them in increasing order.
type parameter struct {
	name   string
	values []float64
	at     clause
}

func (p parameter) reject(format string, args ...any) error {
	return p.at.errorAt(len(p.at.text)-len(strings.TrimLeft(p.at.text, " \t\r\n")), format, args...)
}

var assignment = regexp.MustCompile(`^\s*([\pL_][\pL\d_]*)\s*=`)

func parseParameter(c clause) (parameter, error) {
	p := parameter{at: c}
	match := assignment.FindStringSubmatch(c.text)
	if match == nil {
		return p, p.reject("write a parameter as k = 0.5, k = [0.1, 0.3, 1] or k = geomspace(0.01, 10, 13)")
	}
	p.name = match[1]
	t := translator{
		clause: clause{c.text[len(match[0]):], c.offset + utf8.RuneCountInString(match[0])},
		lookUp: func(name string) (*node, error) {
			if name == "pi" {
				return constant(math.Pi), nil
			}
			return nil, fmt.Errorf("the value of a parameter cannot depend on %s", name)
		},
	}
	tree, err := t.parse()
	if err != nil {
		return p, err
	}
	if p.values, err = t.grid(tree); err != nil {
		return p, err
	}
	if len(p.values) == 0 || slices.ContainsFunc(p.values, func(x float64) bool { return !numeric.Finite(x) }) {
		return p, p.reject("%s needs at least one value, and all must be finite", p.name)
	}
	slices.Sort(p.values)
	p.values = slices.Compact(p.values)
	return p, nil
}

// grid reads a number, a list of them, or a call of linspace or geomspace.
func (t *translator) grid(tree ast.Node) ([]float64, error) {
	switch x := tree.(type) {
	case *ast.ArrayNode:
		return t.numbers(x.Nodes...)
	case *ast.CallNode:
		if callee, ok := x.Callee.(*ast.IdentifierNode); ok && (callee.Value == "linspace" || callee.Value == "geomspace") {
			return t.spaced(x, callee.Value)
		}
	}
	return t.numbers(tree)
}

func (t *translator) numbers(trees ...ast.Node) ([]float64, error) {
	nodes, err := t.each(trees...)
	values := make([]float64, len(nodes))
	for i, n := range nodes {
		values[i] = n.value
	}
	return values, err
}

func (t *translator) spaced(call *ast.CallNode, name string) ([]float64, error) {
	x, err := t.numbers(call.Arguments...)
	if err != nil {
		return nil, err
	}
	if len(x) != 3 || !(x[0] < x[1]) || x[2] != math.Floor(x[2]) || x[2] < 2 || x[2] > maxGrid {
		return nil, t.reject(call, "write %s(LO, HI, N), with LO < HI and a whole N from 2 to %d", name, maxGrid)
	}
	span := floats.Span
	if name == "geomspace" {
		if span = floats.LogSpan; x[0] <= 0 {
			return nil, t.reject(call, "geomspace needs LO above 0")
		}
	}
	values := span(make([]float64, int(x[2])), x[0], x[1])
	for i := 1; i < len(values)-1; i++ {
		values[i] = shorten(values[i], (values[i]-values[i-1])/1000)
	}
	values[0], values[len(values)-1] = x[0], x[1]
	return values, nil
}

// shorten returns the number with the fewest digits within slack of x, which a user can retype.
func shorten(x, slack float64) float64 {
	if math.Abs(x) <= slack {
		return 0
	}
	for digits := 1; digits < 17; digits++ {
		if short, err := strconv.ParseFloat(strconv.FormatFloat(x, 'g', digits, 64), 64); err == nil && math.Abs(short-x) <= slack {
			return short
		}
	}
	return x
}

// Choice is one combination of values of a formula's parameters.
type Choice struct {
	Text string // the formula, with one value for each parameter
	// AtEdge names the parameters that are at an end of a grid of three or more.
	AtEdge []string
}

// Expand returns every combination of a formula's parameters, the last varying
// fastest. A formula with no grid comes back as it is.
func Expand(text string) ([]Choice, error) {
	s, err := policySubject.split(text)
	if err != nil {
		return nil, err
	}
	if _, err := s.root(Constants{}); err != nil {
		return nil, err
	}
	choices := []Choice{{Text: strings.TrimSpace(s.body.text)}}
	for _, p := range s.parameters {
		if len(choices)*len(p.values) > maxGrid {
			return nil, p.reject("the grids have more than %d combinations", maxGrid)
		}
		choices = p.extend(choices)
	}
	if len(choices) == 1 {
		choices[0].Text = text
	}
	return choices, nil
}

func (p parameter) extend(choices []Choice) (extended []Choice) {
	for _, c := range choices {
		for i, value := range p.values {
			next := Choice{fmt.Sprintf("%s; %s = %g", c.Text, p.name, value), slices.Clone(c.AtEdge)}
			if len(p.values) > 2 && (i == 0 || i == len(p.values)-1) {
				next.AtEdge = append(next.AtEdge, p.name)
			}
			extended = append(extended, next)
		}
	}
	return extended
}
