package formula

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/margincheck/margincheck/model"
)

// translation is the nodes of a source.
type translation struct {
	root      *node
	variables []model.Variable
	rates     []*node // one for each variable
}

// translate translates every clause, with each parameter at its first value.
func (s source) translate(c Constants) (t translation, err error) {
	used := map[string]bool{}
	plain := &scope{source: s, constants: c, used: used, done: map[string]*node{}}
	inRate := &scope{source: s, constants: c, used: used, done: map[string]*node{}, inRate: true}
	if t.root, err = plain.translate(s.body); err != nil {
		return t, err
	}
	for _, d := range s.starts {
		start, err := plain.translate(d.value)
		if err != nil {
			return t, err
		}
		if start.reads != 0 {
			return t, d.reject("the start of %s may read only parameters and constants", d.name)
		}
		rate, err := inRate.translate(s.rates[indexOf(s.rates, d.name)].value)
		if err != nil {
			return t, err
		}
		t.variables = append(t.variables, model.Variable{Name: d.name, Start: start.value})
		t.rates = append(t.rates, rate)
	}
	for _, d := range s.named {
		if !used[d.name] && indexOf(s.starts, d.name) < 0 { // A variable may be kept only to be reported.
			return t, d.reject("the formula does not use %s", d.name)
		}
	}
	return t, nil
}

// scope gives the names of a source their nodes.
type scope struct {
	source
	constants Constants
	inRate    bool             // the [rateNames] may be read
	used      map[string]bool  // the names that have been read
	done      map[string]*node // the terms that have been translated
	open      []string         // the terms being translated, outermost first
}

func (s *scope) translate(c clause) (*node, error) {
	if c != s.body && (strings.Contains(c.text, "..") || strings.Contains(c.text, "[")) {
		return nil, c.errorAt(0, "only a parameter takes a range or a grid, as in k = 0.1..10")
	}
	tree, err := c.parse()
	if err != nil {
		return nil, cmp.Or(c.hint(), err)
	}
	t := translator{clause: c, lookUp: s.lookUp}
	n, err := t.translate(tree)
	if err != nil {
		return nil, cmp.Or(c.hint(), err)
	}
	return n, nil
}

func (s *scope) lookUp(name string) (*node, error) {
	s.used[name] = true
	for _, p := range s.parameters {
		if p.Name == name {
			return constant(p.Values[0]), nil
		}
	}
	if i := indexOf(s.terms, name); i >= 0 {
		return s.term(s.terms[i])
	}
	if i := indexOf(s.starts, name); i >= 0 {
		return remembered(i), nil
	}
	switch {
	case !slices.Contains(rateNames, name) || len(s.rates) == 0:
		return s.subject.lookUp(name, s.constants)
	case !s.inRate:
		return nil, fmt.Errorf("only the rate of a variable can read %s", name)
	}
	return variable(name), nil
}

func (s *scope) term(d declaration) (_ *node, err error) {
	if i := slices.Index(s.open, d.name); i >= 0 {
		return nil, fmt.Errorf("%s is defined by itself: %s → %[1]s", d.name, strings.Join(s.open[i:], " → "))
	}
	if s.done[d.name] == nil {
		s.open = append(s.open, d.name)
		s.done[d.name], err = s.translate(d.value)
		s.open = s.open[:len(s.open)-1]
	}
	return s.done[d.name], err
}
