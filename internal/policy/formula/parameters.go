package formula

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/margincheck/margincheck/internal/fail"
)

// Parameter is a name with one value, a grid of them, or a range.
type Parameter struct {
	Name   string
	Values []float64 // in increasing order
	Range  bool      // it may be anything between its two Values
}

// At returns the value that lies a share u, from 0 to 1, along a range. The scale
// is logarithmic, except within a thirtieth of its size from a 0 that it holds.
func (p Parameter) At(u float64) float64 {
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
func (p Parameter) Grid(n int) Parameter {
	if !p.Range {
		return p
	}
	values := slices.Repeat(p.Values[:1], n)
	for i := 1; i < n-1; i++ {
		x := p.At(float64(i) / float64(n-1))
		values[i] = Shorten(x, (x-values[i-1])/100)
	}
	values[n-1] = p.Values[1]
	return Parameter{Name: p.Name, Values: values}
}

// AtEdge reports whether x is an end of a range, or of a grid of three or more.
func (p Parameter) AtEdge(x float64) bool {
	return (p.Range || len(p.Values) > 2) && (x == p.Values[0] || x == p.Values[len(p.Values)-1])
}

// Combinations returns every choice of values from the grids, the last varying
// fastest. A range counts as its lower end.
func Combinations(parameters []Parameter) ([][]float64, error) {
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
func Grids(parameters []Parameter) []Parameter {
	sizes := []int{25, 9, 5, 3}
	ranges := len(slices.DeleteFunc(slices.Clone(parameters), func(p Parameter) bool { return !p.Range }))
	grids := slices.Clone(parameters)
	for i, p := range grids {
		grids[i] = p.Grid(sizes[min(max(ranges, 1), len(sizes))-1])
	}
	return grids
}

// Template is a policy's formula whose parameters may be still to choose.
type Template struct {
	Parameters []Parameter
	text, body string
}

// Parse checks a policy's formula, and returns its parameters.
func Parse(text string) (Template, error) {
	s, err := policySubject.split(text)
	if err == nil {
		_, err = s.root(Constants{})
	}
	t := Template{text: text, body: strings.TrimSpace(s.body.text)}
	for _, p := range s.parameters {
		t.Parameters = append(t.Parameters, p.Parameter)
	}
	return t, err
}

// With returns the formula with a value for each parameter. One with no choice comes back as it was typed.
func (t Template) With(values []float64) string {
	if !slices.ContainsFunc(t.Parameters, func(p Parameter) bool { return len(p.Values) > 1 }) {
		return t.text
	}
	return t.body + Assignments(t.Parameters, values)
}

// Assignments returns "; a = 1; b = 2".
func Assignments(parameters []Parameter, values []float64) string {
	var text strings.Builder
	for i, p := range parameters {
		fmt.Fprintf(&text, "; %s = %g", p.Name, values[i])
	}
	return text.String()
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
var token = regexp.MustCompile(`[\pL\d_]+(\s*\()?`)

// Bind returns a formula with this value for a parameter, in place of any that it
// had. It reports whether the formula reads it.
func Bind(text, name, value string) (_ string, reads bool) {
	clauses := strings.Split(text, ";")
	taken := slices.Concat(policySubject.names, gainSubject.names, strings.Fields("and or not true false"))
	for _, word := range token.FindAllString(clauses[0], -1) {
		defines := func(clause string) bool {
			match := assignment.FindStringSubmatch(clause)
			return match != nil && match[1] == word
		}
		if word == name && (!slices.Contains(taken, word) || slices.ContainsFunc(clauses[1:], defines)) {
			others := slices.DeleteFunc(clauses[1:], defines)
			return strings.Join(slices.Concat(clauses[:1], others, []string{" " + word + " = " + value}), ";"), true
		}
	}
	return text, false
}
