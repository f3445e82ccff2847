package formula

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/search"
)

// At returns the value that lies a share u, from 0 to 1, along a range. The scale
// is logarithmic, except within a thirtieth of its size from a 0 that it holds.
func at(p search.Parameter, u float64) float64 {
	lo, hi := p.Values[0], p.Values[1]
	switch {
	case u <= 0:
		return lo
	case u >= 1:
		return hi
	case lo > 0 || hi < 0:
		return math.Copysign(math.Exp((1-u)*math.Log(math.Abs(lo))+u*math.Log(math.Abs(hi))), lo)
	}
	unit := max(-lo, hi) / 30
	return unit * math.Sinh((1-u)*math.Asinh(lo/unit)+u*math.Asinh(hi/unit))
}

// Grid returns the parameter with n ≥ 2 values, which a user can retype, in place of a range.
func gridOf(p search.Parameter, n int) search.Parameter {
	if !p.Range {
		return p
	}
	values := slices.Repeat(p.Values[:1], n)
	for i := 1; i < n-1; i++ {
		x := at(p, float64(i)/float64(n-1))
		values[i] = Shorten(x, (x-values[i-1])/100)
	}
	values[n-1] = p.Values[1]
	return search.Parameter{Name: p.Name, Values: values}
}

// Combinations returns every choice of values from the grids, the last varying
// fastest. A range counts as its lower end.
func Combinations(parameters []search.Parameter) ([][]float64, error) {
	choices := [][]float64{nil}
	for _, p := range parameters {
		if p.Range {
			p.Values = p.Values[:1]
		}
		if len(choices)*len(p.Values) > maxGrid {
			return nil, fail.Invalid("the grids have more than %d combinations", maxGrid)
		}
		var longer [][]float64
		for _, choice := range choices {
			for _, value := range p.Values {
				longer = append(longer, append(slices.Clone(choice), value))
			}
		}
		choices = longer
	}
	return choices, nil
}

// Grids returns the parameters with a grid in place of each range, coarser the more ranges there are.
func Grids(parameters []search.Parameter) []search.Parameter {
	sizes := []int{25, 9, 5, 3}
	ranges := len(slices.DeleteFunc(slices.Clone(parameters), func(p search.Parameter) bool { return !p.Range }))
	grids := slices.Clone(parameters)
	for i, p := range grids {
		grids[i] = gridOf(p, sizes[min(max(ranges, 1), len(sizes))-1])
	}
	return grids
}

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
	s, err := of.split(text)
	if err != nil {
		return Template{}, err
	}
	if _, err := s.translate(Constants{}); err != nil {
		return Template{}, err
	}
	t := Template{text: text, rest: strings.TrimSpace(s.body.text)}
	for _, d := range inOrder(s.terms, s.starts, s.rates) {
		t.rest += "; " + strings.TrimSpace(d.whole.text)
	}
	combinations := 1
	for _, p := range s.parameters {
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

// Choice is one combination of values of a formula's parameters.
type Choice struct {
	Text string // the formula, with one value for each parameter
	// AtEdge names the parameters that are at an end of a grid of three or more.
	AtEdge []string
}

// Expand returns the [Combinations] of a formula's parameters, with [Grids] for its ranges.
func Expand(text string) ([]Choice, error) {
	t, err := Parse(text)
	if err != nil {
		return nil, err
	}
	grids := Grids(t.Parameters)
	combinations, err := Combinations(grids)
	choices := make([]Choice, len(combinations))
	for i, values := range combinations {
		choices[i].Text = t.With(values)
		for k, p := range grids {
			if p.AtEdge(values[k]) {
				choices[i].AtEdge = append(choices[i].AtEdge, p.Name)
			}
		}
	}
	return choices, err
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
		c := clause{text: part}
		_, right, _ := strings.Cut(part, "=")
		reads = reads || slices.Contains(namesIn(right), name)
		if d, ok := c.declares(rateOf); ok && (d.name == name || slices.Contains(rateNames, name)) {
			return text, false
		}
		if d, ok := c.declares(assignment); ok && d.name == name {
			declared = true
		} else {
			kept = append(kept, part)
		}
	}
	if !reads || builtIn && !declared {
		return text, false
	}
	return strings.Join(append(kept, " "+name+" = "+value), ";"), true
}
