package report

import (
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

var latexText = map[rune]string{
	'\\': `\textbackslash{}`, '{': `\{`, '}': `\}`, '$': `\$`, '&': `\&`, '#': `\#`, '%': `\%`, '_': `\_`,
	'^': `\textasciicircum{}`, '~': `\textasciitilde{}`, '<': `\textless{}`, '>': `\textgreater{}`, '|': `\textbar{}`,
	'[': `{[}`, ']': `{]}`, '*': `{*}`, '–': `--`, '…': `\ldots{}`, '`': "\\`{}",
	'\u0302': `\llap{\raisebox{0.5ex}{\^{}}\kern0.1em}`, // the hat of R̂
}

var latexMath = map[rune]string{
	'α': `\alpha`, 'β': `\beta`, 'γ': `\gamma`, 'δ': `\delta`, 'ε': `\varepsilon`, 'ζ': `\zeta`, 'η': `\eta`, 'θ': `\theta`,
	'κ': `\kappa`, 'λ': `\lambda`, 'μ': `\mu`, 'ν': `\nu`, 'ξ': `\xi`, 'π': `\pi`, 'ρ': `\rho`, 'σ': `\sigma`, 'τ': `\tau`,
	'φ': `\varphi`, 'χ': `\chi`, 'ψ': `\psi`, 'ω': `\omega`, 'Δ': `\Delta`, 'Θ': `\Theta`, 'Σ': `\Sigma`, 'Φ': `\Phi`, 'Ω': `\Omega`,
	'≤': `\le`, '≥': `\ge`, '≈': `\approx`, '≠': `\ne`, '±': `\pm`, '−': `-`, '×': `\times`, '·': `\cdot`, '∝': `\propto`,
	'→': `\to`, '∞': `\infty`, '√': `\surd`, '½': `\frac12`, '′': `{}'`, '∫': `\int`, '⟨': `\langle`, '⟩': `\rangle`,
	'°': `{}^\circ`,
}

// latexSymbol returns the mathematics for a rune, or "".
func latexSymbol(r rune) string {
	plain := strings.Replace(norm.NFKC.String(string(r)), "−", "-", 1)
	switch {
	case strings.ContainsRune("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿⁱᵇᵏʰᵀ", r):
		return "{}^" + plain
	case strings.ContainsRune("₀₁₂₃₄₅₆₇₈₉₊₋ᵢⱼₖₜ", r):
		return "{}_" + plain
	}
	return latexMath[r]
}

// escapeLatex keeps text as text. A long word, such as a formula, may break after its punctuation.
func escapeLatex(text string) string {
	const longWord = 16
	var out strings.Builder
	for word := range strings.SplitAfterSeq(OneLine(text), " ") {
		runes := []rune(word)
		sinceBreak := 0
		for i, r := range runes {
			if r == '-' && isMinus(runes, i) {
				r = '−'
			}
			if symbol := latexSymbol(r); symbol != "" {
				out.WriteString("$" + symbol + "${}")
			} else if escaped, ok := latexText[r]; ok {
				out.WriteString(escaped)
			} else if out.WriteRune(r); r == '-' && i+1 < len(runes) && runes[i+1] == '-' {
				out.WriteString("{}") // Two would make a dash.
			}
			if sinceBreak++; len(runes) > longWord && (sinceBreak >= longWord || strings.ContainsRune(":(*/,+_", r)) {
				out.WriteString(`\allowbreak{}`)
				sinceBreak = 0
			}
		}
	}
	return out.String()
}

// isMinus tells a minus from a hyphen, which joins two words or starts a flag.
func isMinus(word []rune, i int) bool {
	wordy := func(k int) bool { return 0 <= k && k < len(word) && (unicode.IsLetter(word[k]) || word[k] == '-') }
	if i == len(word)-1 { // A name is broken here.
		return !wordy(i - 1)
	}
	return !(wordy(i+1) && (wordy(i-1) || word[i+1] == '-' || i > 0 && unicode.IsDigit(word[i-1])))
}

var shownNumber = regexp.MustCompile(`-?\d[\d.]*(?:\(\d\))?(?:e(-?\d+))?`)

// latexNumbers sets each number in a cell as mathematics.
func latexNumbers(cell string) string {
	if cell == "-" {
		return "--"
	}
	var out strings.Builder
	done := 0
	for _, at := range shownNumber.FindAllStringSubmatchIndex(cell, -1) {
		number := cell[at[0]:at[1]]
		if at[2] >= 0 {
			number = strings.TrimPrefix(cell[at[0]:at[2]-1]+`{\times}10^{`+cell[at[2]:at[3]]+"}", `1{\times}`)
		}
		out.WriteString(escapeLatex(cell[done:at[0]]) + "$" + number + "$")
		done = at[1]
	}
	return out.String() + escapeLatex(cell[done:])
}

// latexHeader shows a column's name as words, or as its symbol.
func latexHeader(name string) string {
	symbols := map[string]string{
		"t": "t", "d": "d", "n": "n", "m": "m", "q": "q", "m0": "m_0", "q0": "q_0", "eta": `\eta`, "delta": `\Delta`, "epsilon": `\varepsilon`,
	}
	if symbol, ok := symbols[name]; ok {
		return "$" + symbol + "$"
	}
	return escapeLatex(strings.ReplaceAll(name, "_", " "))
}

// textWidth bounds the width of text in Computer Modern at 10 points, in points.
func textWidth(text string) (width float64) {
	for _, r := range text {
		switch {
		case strings.ContainsRune(" .,:;!'|ijlf", r):
			width += 3.4
		case strings.ContainsRune("()[]rst", r):
			width += 4
		case strings.ContainsRune("0123456789acegoz/*", r):
			width += 5
		case unicode.IsLower(r) && r != 'm' && r != 'w':
			width += 5.7
		case r == 'M' || r == 'W' || r > '\u2100' && r != '−':
			width += 10.3
		default:
			width += 8.4
		}
	}
	return width
}
