package report

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// latex writes a fragment that needs no package.
type latex struct{}

var latexText = map[rune]string{
	'\\': `\textbackslash{}`, '{': `\{`, '}': `\}`, '$': `\$`, '&': `\&`, '#': `\#`, '%': `\%`, '_': `\_`,
	'^': `\textasciicircum{}`, '~': `\textasciitilde{}`, '<': `\textless{}`, '>': `\textgreater{}`, '|': `\textbar{}`,
	'[': `{[}`, ']': `{]}`, '*': `{*}`, '–': `--`, '…': `\ldots{}`,
}

var latexMath = map[rune]string{
	'α': `\alpha`, 'β': `\beta`, 'γ': `\gamma`, 'δ': `\delta`, 'ε': `\varepsilon`, 'η': `\eta`, 'θ': `\theta`,
	'κ': `\kappa`, 'λ': `\lambda`, 'μ': `\mu`, 'ν': `\nu`, 'ξ': `\xi`, 'π': `\pi`, 'σ': `\sigma`, 'τ': `\tau`,
	'φ': `\varphi`, 'χ': `\chi`, 'ω': `\omega`, 'Δ': `\Delta`, 'Σ': `\Sigma`, 'Φ': `\Phi`, 'Ω': `\Omega`,
	'≤': `\le`, '≥': `\ge`, '≈': `\approx`, '≠': `\ne`, '±': `\pm`, '−': `-`, '×': `\times`, '·': `\cdot`,
	'→': `\to`, '∞': `\infty`, '√': `\surd`, '½': `\frac12`, '°': `^\circ`, '²': `^2`, '³': `^3`, '₀': `_0`,
	'′': `'`, '∫': `\int`,
}

func escapeLatex(text string) string {
	var out strings.Builder
	for _, r := range OneLine(text) {
		if symbol, ok := latexMath[r]; ok {
			out.WriteString("$" + symbol + "${}")
		} else if escaped, ok := latexText[r]; ok {
			out.WriteString(escaped)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

func (latex) paragraph(text string) string { return `\noindent ` + escapeLatex(text) }

func (latex) table(t Table) (string, error) {
	const longest = 50
	var layout strings.Builder
	for i, text := range t.textColumns() {
		switch {
		case slices.ContainsFunc(t.Rows, func(row []Value) bool { return utf8.RuneCountInString(row[i].shown) > longest }):
			layout.WriteString(`p{0.5\linewidth}`)
		case text:
			layout.WriteByte('l')
		default:
			layout.WriteByte('r')
		}
	}
	header, rows := t.shown(escapeLatex)
	var out strings.Builder
	fmt.Fprintf(&out, "\\begin{tabular}{%s}\n\\hline\n%s \\\\\n\\hline\n", &layout, strings.Join(header, " & "))
	for _, row := range rows {
		fmt.Fprintf(&out, "%s \\\\\n", strings.Join(row, " & "))
	}
	out.WriteString("\\hline\n\\end{tabular}")
	return out.String(), nil
}
