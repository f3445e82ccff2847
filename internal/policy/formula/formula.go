// Package formula makes a policy, a gain or a learning rate of one line of text, such as
//
//	abs(margin) < k/(1+t); k = 3
//
// The text is compiled to closures. Interval arithmetic finds where it jumps and
// how far it reaches, so every engine can run it. docs/policies.md has the language.
package formula

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/margincheck/margincheck/internal/fail"
)

// source is a text, cut into the formula proper and its parameters.
type source struct {
	subject    subject
	body       clause
	parameters []parameter
}

func (of subject) split(text string) (source, error) {
	if n := utf8.RuneCountInString(text); n > maxLength {
		return source{}, fail.Invalid("the formula has %d characters, and the limit is %d", n, maxLength)
	}
	parts := strings.Split(text, ";")
	s := source{subject: of, body: clause{text: parts[0]}}
	if strings.TrimSpace(s.body.text) == "" {
		return source{}, fail.Invalid("the formula is empty; write one such as %s", of.example)
	}
	offset := utf8.RuneCountInString(parts[0]) + 1
	for _, part := range parts[1:] {
		c := clause{part, offset}
		offset += utf8.RuneCountInString(part) + 1
		if strings.TrimSpace(part) == "" {
			continue
		}
		p, err := parseParameter(c)
		if err != nil {
			return source{}, err
		}
		if slices.Contains(of.names, p.Name) {
			return source{}, p.reject("%s is built in; give the parameter another name", p.Name)
		}
		if s.parameter(p.Name) >= 0 {
			return source{}, p.reject("%s is given twice", p.Name)
		}
		s.parameters = append(s.parameters, p)
	}
	return s, nil
}

func (s source) parameter(name string) int {
	return slices.IndexFunc(s.parameters, func(p parameter) bool { return p.Name == name })
}

// root translates the formula, with each parameter at its first value.
func (s source) root(c Constants) (*node, error) {
	tree, err := s.body.parse()
	if err != nil {
		return nil, cmp.Or(s.body.hint(), err)
	}
	used := make([]bool, len(s.parameters))
	t := translator{clause: s.body, lookUp: func(name string) (*node, error) {
		if i := s.parameter(name); i >= 0 {
			used[i] = true
			return constant(s.parameters[i].Values[0]), nil
		}
		return s.subject.lookUp(name, c)
	}}
	root, err := t.translate(tree)
	if err != nil {
		return nil, cmp.Or(s.body.hint(), err)
	}
	if i := slices.Index(used, false); i >= 0 {
		return nil, s.parameters[i].reject("the formula does not use %s", s.parameters[i].Name)
	}
	return root, nil
}

func (of subject) compile(text string, c Constants) (*Expr, error) {
	s, err := of.split(text)
	if err != nil {
		return nil, err
	}
	root, err := s.root(c)
	if err != nil {
		return nil, err
	}
	for _, p := range s.parameters {
		has := fmt.Sprintf("a grid of %d values", len(p.Values))
		if p.Range {
			has = "a range of values"
		}
		if len(p.Values) > 1 {
			return nil, p.reject("%s has %s; give it one, or, in a policy, tune it with validate or stream", p.Name, has)
		}
	}
	return newExpr(text, root), nil
}
