package formula

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/margincheck/margincheck/model"
)

// Constants are the numbers of a problem that a formula may read. One that is
// NaN is not known, and a formula that reads it is refused.
type Constants struct{ Delta, Eta, Horizon float64 }

// subject is what a formula describes, which decides the names that it may read.
type subject struct {
	example   string
	names     []string
	remembers bool // it may have variables with memory
}

var (
	policySubject = subject{"abs(margin) < 1", strings.Fields("t margin q queries m error delta eta T pi"), true}
	gainSubject   = subject{"max(1 - h, 0)", strings.Fields("h t q queries m error delta eta T pi"), false}
	rateSubject   = subject{"eta/(1 + t)", strings.Fields("t eta delta T pi"), false}
)

// rateNames are those that only the rate of a variable may read.
var rateNames = []string{"queried", "wrong", "d"}

func (s subject) unknown(name string) error {
	if name == "margin" && slices.Contains(s.names, "h") {
		return errors.New("a gain reads the margin times the label, which is h; write abs(h) for abs(margin)")
	}
	if form, known := otherNames[name]; known {
		return fmt.Errorf("write %s for %s", form, name)
	}
	last := len(s.names) - 1
	return fmt.Errorf(`unknown name %s; use %s or %s, or end the formula with "; %[1]s = VALUE", `+
		`or with "; %[1]s = LO..HI" to tune it`, name, strings.Join(s.names[:last], ", "), s.names[last])
}

// translate returns the nodes of every clause, with each parameter at its first value.
func (of subject) translate(text string, c Constants) (source, *Policy, error) {
	s, err := of.split(text)
	if err != nil {
		return s, nil, err
	}
	used := map[string]bool{}
	plain := &scope{source: s, constants: c, used: used, done: map[string]*node{}}
	inRate := &scope{source: s, constants: c, used: used, done: map[string]*node{}, inRate: true}
	root, err := plain.translate(s.body)
	if err != nil {
		return s, nil, err
	}
	p, rates := &Policy{Expr: &Expr{text: text, root: root}}, s.only(isRate)
	for _, d := range s.only(isStart) {
		start, err := plain.translate(d.value)
		if err != nil {
			return s, nil, err
		}
		if start.reads != 0 {
			return s, nil, d.reject("the start of %s may read only parameters and constants", d.Name)
		}
		rate, err := inRate.translate(rates[indexOf(rates, d.Name)].value)
		if err != nil {
			return s, nil, err
		}
		p.variables = append(p.variables, model.Variable{Name: d.Name, Start: start.value})
		p.rates = append(p.rates, rate)
	}
	for _, d := range s.only(isParameter, isTerm) { // A variable may be kept only to be reported.
		if !used[d.Name] {
			return s, nil, d.reject("the formula does not use %s", d.Name)
		}
	}
	return s, p, nil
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
	t := translator{clause: c, lookUp: s.lookUp}
	tree, err := c.parse()
	if err != nil {
		return nil, c.hinted(err)
	}
	n, err := t.translate(tree)
	return n, c.hinted(err)
}

// lookUp returns the node that a name stands for, or the reason that there is none.
func (s *scope) lookUp(name string) (*node, error) {
	s.used[name] = true
	if i := indexOf(s.only(isStart), name); i >= 0 {
		return remembered(i), nil
	}
	if i := indexOf(s.declarations, name); i >= 0 {
		return s.declared(s.declarations[i])
	}
	c := s.constants
	value, isConstant := map[string]float64{"delta": c.Delta, "eta": c.Eta, "T": c.Horizon, "pi": math.Pi}[name]
	forRates := slices.Contains(rateNames, name) && len(s.only(isRate)) > 0
	switch {
	case forRates && !s.inRate:
		return nil, fmt.Errorf("only the rate of a variable can read %s", name)
	case !forRates && !slices.Contains(s.subject.names, name):
		return nil, s.subject.unknown(name)
	case name == "h": // A gain's margin takes the place of a policy's.
		return variable("margin"), nil
	case !isConstant:
		return variable(name), nil
	case math.IsNaN(value):
		return nil, fmt.Errorf("%s is not known here; write its value", name)
	}
	return constant(value), nil
}

// declared returns the node of a parameter or a term.
func (s *scope) declared(d declaration) (_ *node, err error) {
	if d.kind == isParameter {
		return constant(d.Values[0]), nil
	}
	if i := slices.Index(s.open, d.Name); i >= 0 {
		return nil, fmt.Errorf("%s is defined by itself: %s → %[1]s", d.Name, strings.Join(s.open[i:], " → "))
	}
	if s.done[d.Name] == nil {
		s.open = append(s.open, d.Name)
		s.done[d.Name], err = s.translate(d.value)
		s.open = s.open[:len(s.open)-1]
	}
	return s.done[d.Name], err
}
