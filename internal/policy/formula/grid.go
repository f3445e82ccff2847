package formula

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/expr-lang/expr/ast"
	"gonum.org/v1/gonum/floats"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/internal/num/search"
)

// maxGrid limits the combinations of a formula's parameters.
const maxGrid = 1000

// parameter is a [search.Parameter] with its place in the text.
type parameter struct {
	search.Parameter
	declaration
}

// isTerm reports whether the value reads a name other than pi, and is no range or grid.
func (d declaration) isTerm() bool {
	text := strings.TrimSpace(d.value.text)
	if strings.Contains(text, "..") || strings.HasPrefix(text, "[") || spacing.MatchString(text) {
		return false
	}
	return slices.ContainsFunc(namesIn(text), func(name string) bool { return name != "pi" })
}

var spacing = regexp.MustCompile(`(lin|geom)space\s*\(`)

func parseParameter(d declaration) (parameter, error) {
	p := parameter{search.Parameter{Name: d.name}, d}
	t := translator{
		clause: d.value,
		lookUp: func(name string) (*node, error) {
			if name == "pi" {
				return constant(math.Pi), nil
			}
			return nil, fmt.Errorf("a range or a grid cannot depend on %s", name)
		},
	}
	var err error
	p.Range = strings.Contains(t.text, "..")
	if p.Range {
		p.Values, err = t.ends()
	} else {
		p.Values, err = t.grid()
	}
	if err != nil {
		return p, cmp.Or(t.hint(), err)
	}
	if len(p.Values) == 0 || slices.ContainsFunc(p.Values, func(x float64) bool { return !numeric.Finite(x) }) {
		return p, p.reject("%s needs at least one value, and all must be finite", p.Name)
	}
	slices.Sort(p.Values)
	p.Values = slices.Compact(p.Values)
	return p, nil
}

// ends reads LO..HI. The parser's own ranges hold only whole numbers.
func (t translator) ends() ([]float64, error) {
	lo, hi, _ := strings.Cut(t.text, "..")
	malformed := t.errorAt(utf8.RuneCountInString(lo), "write a range as LO..HI, with LO < HI, as in 0.1..10")
	missing := strings.TrimSpace(lo) == "" || strings.TrimSpace(hi) == ""
	if missing || strings.HasPrefix(hi, ".") || strings.Contains(hi, "..") || strings.ContainsAny(t.text, "[]") {
		return nil, malformed
	}
	var ends []float64
	for _, end := range []clause{{lo, t.offset}, {hi, t.offset + utf8.RuneCountInString(lo) + len("..")}} {
		t.clause = end
		values, err := t.grid()
		if err != nil {
			return nil, err
		}
		ends = append(ends, values...)
	}
	if len(ends) != 2 || ends[0] >= ends[1] {
		return nil, malformed
	}
	return ends, nil
}

// grid reads a number, a list of them, or a call of linspace or geomspace.
func (t *translator) grid() ([]float64, error) {
	tree, err := t.parse()
	if err != nil {
		return nil, err
	}
	switch x := tree.(type) {
	case *ast.ArrayNode:
		return t.numbers(x.Nodes...)
	case *ast.CallNode:
		if name := x.Callee.String(); name == "linspace" || name == "geomspace" {
			return t.spaced(x, name)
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
		span = floats.LogSpan
		if x[0] <= 0 {
			return nil, t.reject(call, "geomspace needs LO above 0")
		}
	}
	values := span(make([]float64, int(x[2])), x[0], x[1])
	for i := 1; i < len(values)-1; i++ {
		values[i] = search.Shorten(values[i], (values[i]-values[i-1])/1000)
	}
	values[0], values[len(values)-1] = x[0], x[1]
	return values, nil
}
