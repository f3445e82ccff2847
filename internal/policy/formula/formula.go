// Package formula makes a policy, a gain or a learning rate of one line of text, such as
//
//	abs(margin) < k/(1+t); k = 3
//
// The text is compiled to closures. Interval arithmetic finds where it jumps and
// how far it reaches, so every engine can run it. docs/policies.md has the language.
package formula

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/model"
)

// source is a text, cut at its semicolons into the formula proper and what it declares.
type source struct {
	subject    subject
	body       clause
	parameters []parameter
	terms      []declaration // NAME = TEXT, where TEXT reads other names
	starts     []declaration // NAME(0) = TEXT
	rates      []declaration // dNAME/dt = TEXT
	named      []declaration // the parameters, terms and starts, as they come in the text
}

// declaration is a clause with a name on the left of its =.
type declaration struct {
	name         string
	whole, value clause
}

func (d declaration) reject(format string, args ...any) error {
	return d.whole.errorAt(len(d.whole.text)-len(strings.TrimLeft(d.whole.text, " \t\r\n")), format, args...)
}

func indexOf(declarations []declaration, name string) int {
	return slices.IndexFunc(declarations, func(d declaration) bool { return d.name == name })
}

const namePattern = `([\pL_][\pL\d_]*)`

// The left sides of the three kinds of declaration.
var (
	assignment = regexp.MustCompile(`^\s*` + namePattern + `\s*=`)
	startOf    = regexp.MustCompile(`^\s*` + namePattern + `\s*\(\s*0\s*\)\s*=`)
	rateOf     = regexp.MustCompile(`^\s*d\s*` + namePattern + `\s*/\s*dt\s*=`)
)

// declares reads the clause as a declaration with this left side.
func (c clause) declares(left *regexp.Regexp) (d declaration, ok bool) {
	match := left.FindStringSubmatch(c.text)
	if match == nil {
		return declaration{whole: c}, false
	}
	return declaration{match[1], c, clause{c.text[len(match[0]):], c.offset + utf8.RuneCountInString(match[0])}}, true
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
		if strings.TrimSpace(part) != "" {
			if err := s.add(clause{part, offset}); err != nil {
				return source{}, err
			}
		}
		offset += utf8.RuneCountInString(part) + 1
	}
	return s, s.checkDeclarations()
}

func (s *source) add(c clause) error {
	if d, ok := c.declares(startOf); ok {
		s.starts = append(s.starts, d)
		s.named = append(s.named, d)
		return nil
	}
	if d, ok := c.declares(rateOf); ok {
		s.rates = append(s.rates, d)
		return nil
	}
	d, ok := c.declares(assignment)
	if !ok {
		return d.reject("the formula itself must come first; after it, " +
			"write a parameter as k = 0.5, k = 0.1..10, k = [0.1, 0.3, 1] or k = geomspace(0.01, 10, 13); " +
			"a term as p = sigmoid(margin); and a variable as s(0) = 1; ds/dt = -s")
	}
	s.named = append(s.named, d)
	if d.isTerm() {
		s.terms = append(s.terms, d)
		return nil
	}
	p, err := parseParameter(d)
	s.parameters = append(s.parameters, p)
	return err
}

// checkDeclarations reports a name that is taken, and a variable that lacks its start or its rate.
func (s source) checkDeclarations() error {
	for i, d := range s.named {
		switch {
		case s.builtIn(d.name):
			return d.reject("%s is built in; choose another name", d.name)
		case indexOf(s.named, d.name) < i:
			return d.reject("%s is given twice", d.name)
		}
	}
	for i, d := range s.rates {
		switch {
		case !s.subject.remembers:
			return d.reject("only a policy can have a variable with memory")
		case indexOf(s.starts, d.name) < 0:
			return d.reject("the variable %s has no start; add one such as %[1]s(0) = 1", d.name)
		case indexOf(s.rates, d.name) < i:
			return d.reject("the rate of %s is given twice", d.name)
		case i == model.MaxVariables:
			return d.reject("a formula may have at most %d variables", model.MaxVariables)
		}
	}
	for _, d := range s.starts {
		if indexOf(s.rates, d.name) < 0 {
			return d.reject("the variable %s has no rate; add d%[1]s/dt = TEXT, or write a parameter as %[1]s = 1",
				d.name)
		}
	}
	return nil
}

// builtIn reports whether the formula cannot declare this name.
func (s source) builtIn(name string) bool {
	return slices.Contains(s.subject.names, name) || len(s.rates) > 0 && slices.Contains(rateNames, name)
}

// compile translates a text whose parameters have one value each.
func (of subject) compile(text string, c Constants) (translation, error) {
	s, err := of.split(text)
	if err != nil {
		return translation{}, err
	}
	t, err := s.translate(c)
	if err != nil {
		return translation{}, err
	}
	for _, p := range s.parameters {
		has := fmt.Sprintf("a grid of %d values", len(p.Values))
		if p.Range {
			has = "a range of values"
		}
		if len(p.Values) > 1 {
			return translation{}, p.reject("%s has %s; give it one, or tune it with validate or stream", p.Name, has)
		}
	}
	return t, nil
}
