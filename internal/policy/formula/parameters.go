package formula

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/margincheck/margincheck/internal/fail"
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
	s, err := of.split(text)
	if err != nil {
		return Template{}, err
	}
	if _, err := s.translate(Constants{}); err != nil {
		return Template{}, err
	}
	t := Template{text: text, rest: strings.TrimSpace(s.body.text)}
	kept := slices.Concat(s.terms, s.starts, s.rates)
	slices.SortFunc(kept, func(a, b declaration) int { return a.whole.offset - b.whole.offset })
	for _, d := range kept {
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
