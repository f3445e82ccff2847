package catalog

import (
	"slices"
	"strconv"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/search"
	"github.com/margincheck/margincheck/internal/policy/formula"
	"github.com/margincheck/margincheck/model"
)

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
