package sweep

import (
	"regexp"
	"slices"
	"strings"

	"github.com/margincheck/margincheck/internal/policy/formula"
)

// formulaPrefix finds the start of a formula, after any name that a policy is given.
var formulaPrefix = regexp.MustCompile(`(?i)^([^=:]*=)?\s*expr\s*:`)

// bind gives a value to the parameter that a key names, wherever an item of this flag has a formula that reads it.
func bind(flag, item, key string, v Value) (_ string, reads bool) {
	if !slices.Contains([]string{"policy", "rule", "eta-schedule"}, flag) {
		return item, false
	}
	value := v.text
	if v.items != nil {
		value = "[" + value + "]"
	}
	parts := strings.Split(item, "@") // POLICY@RULE may hold two formulas.
	for i, part := range parts {
		if prefix := formulaPrefix.FindString(part); prefix != "" {
			text, found := formula.Bind(part[len(prefix):], strings.ReplaceAll(key, "-", "_"), value)
			parts[i], reads = prefix+text, reads || found
		}
	}
	return strings.Join(parts, "@"), reads
}

// inFormula reports whether one of the file's formulas reads a parameter of this name.
func (f *File) inFormula(key string) bool {
	for _, s := range f.settings() {
		for _, v := range s.Values {
			for _, item := range v.Items() {
				if _, reads := bind(s.Name, item, key, Value{}); reads {
					return true
				}
			}
		}
	}
	return false
}

// bindParameters moves the values of the keys that are no flags into the cell's formulas.
func (c *Cell) bindParameters(kinds map[string]string) {
	for i, parameter := range c.Params {
		if kinds[parameter.Name] != "" {
			continue
		}
		c.Params[i].Args = nil
		for _, p := range c.Params {
			for k, item := range p.Args {
				p.Args[k], _ = bind(p.Name, item, parameter.Name, parameter.Value)
			}
		}
	}
}
