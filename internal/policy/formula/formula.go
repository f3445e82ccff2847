// Package formula makes a policy, a gain or a learning rate of one line of text, such as
//
//	abs(margin) < k/(1+t); k = 3
//
// The text is compiled to closures. Interval arithmetic finds where it jumps and
// how far it reaches, so every engine can run it. docs/policies.md has the language.
package formula

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/search"
	"github.com/margincheck/margincheck/model"
)

// source is a text, cut at its semicolons into the formula proper and what it declares.
type source struct {
	subject      subject
	body         clause
	declarations []declaration // as they come in the text
}

// kind says what a declaration declares.
type kind int

const (
	isStart     kind = iota // NAME(0) = TEXT
	isRate                  // dNAME/dt = TEXT
	isParameter             // NAME = a number, a range or a grid
	isTerm                  // NAME = TEXT, where TEXT reads other names
)

const namePattern = `([\pL_][\pL\d_]*)`

// leftSides holds what comes before the value of each kind. A term begins as a parameter does.
var leftSides = [...]*regexp.Regexp{
	isStart:     regexp.MustCompile(`^\s*` + namePattern + `\s*\(\s*0\s*\)\s*=`),
	isRate:      regexp.MustCompile(`^\s*d\s*` + namePattern + `\s*/\s*dt\s*=`),
	isParameter: regexp.MustCompile(`^\s*` + namePattern + `\s*=`),
}

// declaration is a clause with a name on the left of its =.
type declaration struct {
	search.Parameter // Only a parameter has more than a Name.
	kind             kind
	whole, value     clause
}

// declaration splits the clause at its =. The Name is empty if the clause declares nothing.
func (c clause) declaration() declaration {
	d := declaration{whole: c}
	for k, left := range leftSides {
		if match := left.FindStringSubmatch(c.text); match != nil {
			d.Name, d.kind = match[1], kind(k)
			d.value = clause{c.text[len(match[0]):], c.offset + utf8.RuneCountInString(match[0])}
		}
	}
	return d
}

func (d declaration) reject(format string, args ...any) error {
	return d.whole.errorAt(len(d.whole.text)-len(strings.TrimLeft(d.whole.text, " \t\r\n")), format, args...)
}

// only returns the declarations of these kinds.
func (s source) only(kinds ...kind) []declaration {
	other := func(d declaration) bool { return !slices.Contains(kinds, d.kind) }
	return slices.DeleteFunc(slices.Clone(s.declarations), other)
}

func indexOf(declarations []declaration, name string) int {
	return slices.IndexFunc(declarations, func(d declaration) bool { return d.Name == name })
}

func (of subject) split(text string) (_ source, err error) {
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
		d := clause{part, offset}.declaration()
		offset += utf8.RuneCountInString(part) + 1
		switch {
		case strings.TrimSpace(part) == "":
			continue
		case d.Name == "":
			err = d.reject("the formula itself must come first; after it, " +
				"write a parameter as k = 0.5, k = 0.1..10, k = [0.1, 0.3, 1] or k = geomspace(0.01, 10, 13); " +
				"a term as p = sigmoid(margin); and a variable as s(0) = 1; ds/dt = -s")
		case d.kind == isParameter && readsNames(d.value.text):
			d.kind = isTerm
		case d.kind == isParameter:
			err = d.parseValues()
		}
		if err != nil {
			return source{}, err
		}
		s.declarations = append(s.declarations, d)
	}
	return s, s.checkDeclarations()
}

// checkDeclarations reports a name that is taken, and a variable that lacks its start or its rate.
func (s source) checkDeclarations() error {
	named, starts, rates := s.only(isStart, isParameter, isTerm), s.only(isStart), s.only(isRate)
	for i, d := range named {
		switch {
		case slices.Contains(s.subject.names, d.Name), len(rates) > 0 && slices.Contains(rateNames, d.Name):
			return d.reject("%s is built in; choose another name", d.Name)
		case indexOf(named, d.Name) < i:
			return d.reject("%s is given twice", d.Name)
		}
	}
	for i, d := range rates {
		switch {
		case !s.subject.remembers:
			return d.reject("only a policy can have a variable with memory")
		case indexOf(starts, d.Name) < 0:
			return d.reject("the variable %s has no start; add one such as %[1]s(0) = 1", d.Name)
		case indexOf(rates, d.Name) < i:
			return d.reject("the rate of %s is given twice", d.Name)
		case i == model.MaxVariables:
			return d.reject("a formula may have at most %d variables", model.MaxVariables)
		}
	}
	for _, d := range starts {
		if indexOf(rates, d.Name) < 0 {
			return d.reject("the variable %s has no rate; add d%[1]s/dt = TEXT, or write a parameter as %[1]s = 1",
				d.Name)
		}
	}
	return nil
}

// compile translates a text whose parameters have one value each. A gain or a rate is the Expr of the result.
func (of subject) compile(text string, c Constants) (*Policy, error) {
	s, p, err := of.translate(text, c)
	if err != nil {
		return nil, err
	}
	for _, d := range s.only(isParameter) {
		has := fmt.Sprintf("a grid of %d values", len(d.Values))
		if d.Range {
			has = "a range of values"
		}
		if len(d.Values) > 1 {
			return nil, d.reject("%s has %s; give it one, or tune it with validate or stream", d.Name, has)
		}
	}
	for _, v := range p.variables {
		if model.Overflowed(v.Start) {
			return nil, fail.Invalid("the variable %s starts at %g, and must start within ±1e100", v.Name, v.Start)
		}
	}
	p.setDimension(math.NaN())
	p.findJumps(slices.Concat(p.byOutcome[:]...))
	return p, nil
}
