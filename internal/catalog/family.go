package catalog

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/search"
	"github.com/margincheck/margincheck/internal/policy/formula"
	"github.com/margincheck/margincheck/model"
)

// Family is a policy whose parameters may be still to choose.
type Family struct {
	Label      string // the NAME of "NAME=policy", if any
	Given      string // the policy as it was typed
	Parameters []search.Parameter
	// BuiltIn says that the ranges hold all that the policy can usefully be, so an end of one is no cause to warn.
	BuiltIn bool
	// Text returns the name, for [WithPolicy], of the member with one value for each parameter.
	Text func(x []float64) string
}

// CutLabel splits "NAME=policy". The label is empty if no = comes before the first colon.
func CutLabel(text string) (label, policy string) {
	head, _, _ := strings.Cut(text, ":")
	i := strings.LastIndex(head, "=")
	return strings.TrimSpace(text[:max(i, 0)]), strings.TrimSpace(text[i+1:])
}

// NewFamily returns the family of a formula with ranges or grids, or of a built-in policy that is
// named without its parameter, whose ranges suit the problem. Any other text has no parameters.
func NewFamily(text string, p model.Problem, horizon float64) (Family, error) {
	label, text := CutLabel(text)
	f := Family{Label: label, Given: text, Text: func([]float64) string { return text }}
	name, argument := cutName(text)
	known, _ := lookUp(name)
	switch {
	case name == "expr":
		template, err := formula.Parse(argument)
		if err != nil {
			return f, formulaError("policy", text, err)
		}
		f.Parameters = template.Parameters
		f.Text = func(x []float64) string { return "expr:" + template.With(x) }
	case known.tune != nil && !strings.Contains(text, ":"):
		start, step := math.Sqrt(cmp.Or(p.Q0, 1)), cmp.Or(p.Eta, 1)
		f.BuiltIn, f.Parameters = true, known.tune(scales{min(start, step), max(start, step), horizon})
		required, _, _ := strings.Cut(known.form, "[")
		f.Parameters[0].Name = cmp.Or(f.Parameters[0].Name, required[len(name)+1:])
		f.Text = func(x []float64) string {
			if name == "band" { // It is tuned by its width, so that every point of the ranges is a band.
				return fmt.Sprintf("band:%.12g,%.12g", x[0], x[0]+x[1])
			}
			return fmt.Sprintf("%s:%g", name, x[0])
		}
	}
	return f, nil
}

// Tunable reports whether there is anything to choose.
func (f Family) Tunable() bool { return slices.ContainsFunc(f.Parameters, tunable) }

func tunable(p search.Parameter) bool { return len(p.Values) > 1 }

// First returns the first value of each parameter.
func (f Family) First() []float64 { return search.First(f.Parameters) }

// Learners is a learner whose η, or whose rule's parameters, may be still to choose.
// The zero value has nothing to choose.
type Learners struct {
	// Parameters holds eta if it has a range or a grid, and then the rule's, with rule_ before their names.
	Parameters []search.Parameter
	setting    Setting
	eta        float64           // 0 if it is a parameter
	rule       *formula.Template // nil unless it has parameters to choose
}

// NewLearners reads an η that may be a number, a range LO..HI or a grid, and a setting whose rule may have those.
func NewLearners(eta string, s Setting) (Learners, error) {
	l := Learners{setting: s}
	rates, err := formula.Parse("x; x = " + eta)
	if err != nil || len(rates.Parameters) != 1 {
		return l, fail.Param("eta", strconv.Quote(eta),
			"must be a number, a range such as 0.1..4, or a grid such as [1, 2]")
	}
	if p := rates.Parameters[0]; tunable(p) {
		p.Name = "eta"
		l.Parameters = append(l.Parameters, p)
	} else {
		l.eta = p.Values[0]
	}
	if name, argument := cutName(s.Rule); name == "expr" {
		rule, err := formula.ParseRule(argument)
		if err != nil {
			return l, formulaError("rule", s.Rule, err)
		}
		if slices.ContainsFunc(rule.Parameters, tunable) {
			l.rule = &rule
			for _, p := range rule.Parameters {
				p.Name = "rule_" + p.Name
				l.Parameters = append(l.Parameters, p)
			}
		}
	}
	return l, nil
}

// At returns the η and the setting for one value of each parameter.
func (l Learners) At(x []float64) (eta float64, s Setting) {
	eta, s = l.eta, l.setting
	if len(l.Parameters) > 0 && l.Parameters[0].Name == "eta" {
		eta, x = x[0], x[1:]
	}
	if l.rule != nil {
		s.Rule = "expr:" + l.rule.With(x)
	}
	return eta, s
}

// With returns the problem with the learner that has one value for each parameter.
func (l Learners) With(p model.Problem, x []float64) (model.Problem, error) {
	if len(l.Parameters) == 0 {
		return p, nil
	}
	eta, s := l.At(x)
	p.Eta = eta
	return WithSetting(p, s)
}
