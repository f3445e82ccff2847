package sweep

import (
	"slices"
	"strings"

	"github.com/margincheck/margincheck/internal/policy/formula"
)

// formulaFlags may hold a formula.
var formulaFlags = []string{"policy", "rule", "eta-schedule"}

// bind gives a value to the parameter that a key names, if the item of this flag is a formula that reads it.
func bind(flag, item, key string, v Value) (_ string, reads bool) {
	kind, text, _ := strings.Cut(item, ":")
	if !slices.Contains(formulaFlags, flag) || !strings.EqualFold(strings.TrimSpace(kind), "expr") {
		return item, false
	}
	value := v.text
	if v.items != nil {
		value = "[" + value + "]"
	}
	text, reads = formula.Bind(text, strings.ReplaceAll(key, "-", "_"), value)
	return kind + ":" + text, reads
}

// inFormula reports whether one of the file's formulas reads a parameter of this name.
func (f *File) inFormula(key string) bool {
	for _, s := range f.Settings() {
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

// bindParameters moves the values of these keys into the cell's formulas.
func (c *Cell) bindParameters(keys []string) {
	for i, parameter := range c.Params {
		if !slices.Contains(keys, parameter.Name) {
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
