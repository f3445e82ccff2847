package formula

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/expr-lang/expr/ast"
	"gonum.org/v1/gonum/floats"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/internal/num/search"
)

// Template is a formula whose parameters may be still to choose.
type Template struct {
	Parameters []search.Parameter
	text       string
	rest       string // the text without its parameters
}

// Parse checks a policy's formula, and returns its parameters.
func Parse(text string) (Template, error) { return policySubject.parse(text) }

// ParseRule is [Parse] for a gain.
func ParseRule(text string) (Template, error) { return gainSubject.parse(text) }

func (of subject) parse(text string) (Template, error) {
	s, _, err := of.translate(text, Constants{})
	if err != nil {
		return Template{}, err
	}
	t := Template{text: text, rest: strings.TrimSpace(s.body.text)}
	for _, d := range s.only(isTerm, isStart, isRate) {
		t.rest += "; " + strings.TrimSpace(d.whole.text)
	}
	combinations := 1
	for _, p := range s.only(isParameter) {
		t.Parameters = append(t.Parameters, p.Parameter)
		if !p.Range {
			combinations *= len(p.Values)
		}
		if combinations > maxGrid {
			return Template{}, fail.Invalid("the grids have more than %d combinations", maxGrid)
		}
	}
	return t, nil
}

// With returns the formula with a value for each parameter. One with no choice comes back as it was typed.
func (t Template) With(values []float64) string {
	if !slices.ContainsFunc(t.Parameters, func(p search.Parameter) bool { return len(p.Values) > 1 }) {
		return t.text
	}
	text := t.rest
	for i, p := range t.Parameters {
		text += fmt.Sprintf("; %s = %g", p.Name, values[i])
	}
	return text
}

// token matches a number or a name, and the bracket that makes it a call.
var token = regexp.MustCompile(`[\pL\d_.]+(\s*\()?`)

// namesIn returns the words of a text that are no number, function or keyword.
func namesIn(text string) []string {
	return slices.DeleteFunc(token.FindAllString(text, -1), func(word string) bool {
		return strings.ContainsAny(word[:1], "0123456789.") || strings.HasSuffix(word, "(") ||
			slices.Contains(strings.Fields("and or not true false"), word)
	})
}

// Bind returns a formula with this value for a parameter, in place of any that it
// had. It reports whether the formula reads the name, and could have it as a parameter.
func Bind(text, name, value string) (_ string, reads bool) {
	clauses := strings.Split(text, ";")
	reads = slices.Contains(namesIn(clauses[0]), name)
	builtIn := slices.Contains(slices.Concat(policySubject.names, gainSubject.names), name)
	kept, declared := clauses[:1], false
	for _, part := range clauses[1:] {
		_, right, _ := strings.Cut(part, "=")
		reads = reads || slices.Contains(namesIn(right), name)
		switch d := (clause{text: part}).declaration(); {
		case d.kind == isRate && (d.Name == name || slices.Contains(rateNames, name)):
			return text, false
		case d.kind == isParameter && d.Name == name:
			declared = true
		default:
			kept = append(kept, part)
		}
	}
	if !reads || builtIn && !declared {
		return text, false
	}
	return strings.Join(append(kept, " "+name+" = "+value), ";"), true
}

// maxGrid limits the combinations of a formula's parameters.
const maxGrid = 1000

// readsNames reports whether a value reads a name other than pi, and is no range or grid.
func readsNames(text string) bool {
	if strings.Contains(text, "..") || strings.HasPrefix(strings.TrimSpace(text), "[") || spacing.MatchString(text) {
		return false
	}
	return slices.ContainsFunc(namesIn(text), func(name string) bool { return name != "pi" })
}

var spacing = regexp.MustCompile(`(lin|geom)space\s*\(`)

// parseValues sets the Values of a parameter, and its Range.
func (d *declaration) parseValues() (err error) {
	t := translator{
		clause: d.value,
		lookUp: func(name string) (*node, error) {
			if name == "pi" {
				return constant(math.Pi), nil
			}
			return nil, fmt.Errorf("a range or a grid cannot depend on %s", name)
		},
	}
	d.Range = strings.Contains(t.text, "..")
	if d.Range {
		d.Values, err = t.ends()
	} else {
		d.Values, err = t.grid()
	}
	if err != nil {
		return t.hinted(err)
	}
	if len(d.Values) == 0 || slices.ContainsFunc(d.Values, func(x float64) bool { return !numeric.Finite(x) }) {
		return d.reject("%s needs at least one value, and all must be finite", d.Name)
	}
	slices.Sort(d.Values)
	d.Values = slices.Compact(d.Values)
	return nil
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
