package formula

import (
	"regexp"
	"unicode/utf8"
)

// The forms of Python, NumPy, LaTeX and print, and how a formula writes them.
var (
	otherNames = map[string]string{
		"ω": "margin", "omega": "margin", "η": "eta", "Δ": "delta", "Delta": "delta", "π": "pi", "e": "exp(1)",
		"θ": "(pi*error)", "theta": "(pi*error)", "Q": "queries", "True": "true", "False": "false", "inf": "1/0",
	}
	otherFunctions = map[string]string{
		"ln": "log(x)", "fabs": "abs(x)", "absolute": "abs(x)", "power": "pow(x, y)", "square": "x^2",
		"maximum": "max(a, b)", "minimum": "min(a, b)",
		"arcsin": "asin(x)", "arccos": "acos(x)", "arctan": "atan(x)",
		"where": "c ? a : b", "ifelse": "c ? a : b",
		"clip": "min(max(x, lo), hi)", "relu": "max(x, 0)", "heaviside": "(x > 0)",
		"expit": "sigmoid(x)", "logistic": "sigmoid(x)",
		"Phi": "normcdf(x)", "Φ": "normcdf(x)", "phi": "normpdf(x)", "φ": "normpdf(x)",
	}
	otherForms = []struct {
		pattern *regexp.Regexp
		hint    string // a template, as for regexp.Expand
	}{
		{regexp.MustCompile(`\blambda\b[\w\s,]*:`), "write only what follows the colon"},
		{regexp.MustCompile(`\b(?:\w+\.)*norm\.(cdf|pdf)\b`), "write norm$1 for $0"},
		{regexp.MustCompile(`\b(?:\w+\.)*norm\.ppf\b`), "write norminv for $0"},
		{regexp.MustCompile(`\b(?:[A-Za-z_]\w*\.)+([A-Za-z_]\w*)`), "write $1 for $0: a name has no package"},
		{regexp.MustCompile(`\bif\b[^{]*(\belse\b|$)`), "write c ? a : b for a if c else b"},
		{regexp.MustCompile(`≤|⩽|=<|\\leq?\b`), "write <= for $0"},
		{regexp.MustCompile(`≥|⩾|=>|\\geq?\b`), "write >= for $0"},
		{regexp.MustCompile(`≠|<>|~=|\\neq?\b`), "write != for $0"},
		{regexp.MustCompile(`[×·⋅∗]|\\(cdot|times)\b`), "write * for $0"},
		{regexp.MustCompile(`[−–]`), "write the hyphen - for $0"},
		{regexp.MustCompile(`÷`), "write / for $0"},
		{regexp.MustCompile(`√`), "write sqrt(x) for √x"},
		{regexp.MustCompile(`[²³]`), "write a power with ^, as in x^2"},
		{regexp.MustCompile(`∧|\bAND\b`), "write and for $0"},
		{regexp.MustCompile(`∨|\bOR\b`), "write or for $0"},
		{regexp.MustCompile(`\\[A-Za-z]+`), "a formula is not LaTeX: write sqrt(q), a/b and abs(x)"},
		{regexp.MustCompile(`[^<>=!]=([^=]|$)`),
			"write == to compare, or give a parameter after a semicolon, as in k/t; k = 2"},
	}
)

// hinted returns err or, if the clause that it is about has a form from another language, how to write that.
func (c clause) hinted(err error) error {
	if err == nil {
		return nil
	}
	for _, form := range otherForms {
		if match := form.pattern.FindStringSubmatchIndex(c.text); match != nil {
			hint := form.pattern.ExpandString(nil, form.hint, c.text, match)
			return c.errorAt(utf8.RuneCountInString(c.text[:match[0]]), "%s", hint)
		}
	}
	return err
}
