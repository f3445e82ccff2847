package report

import (
	"cmp"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

var latexText = map[rune]string{
	'\\': `\textbackslash{}`, '{': `\{`, '}': `\}`, '$': `\$`, '&': `\&`, '#': `\#`, '%': `\%`, '_': `\_`,
	'^': `\textasciicircum{}`, '~': `\textasciitilde{}`, '<': `\textless{}`, '>': `\textgreater{}`, '|': `\textbar{}`,
	'[': `{[}`, ']': `{]}`, '*': `{*}`, '–': `--`, '…': `\ldots{}`, '`': "\\`{}",
}

const (
	// needsT1 holds the Latin letters and the quotes that LaTeX's default font encoding lacks.
	needsT1 = "ĄąĘęĮįŲųǪǫĐđÐðÞþŊŋ«»‹›„‚"
	// latexLacks holds those letters below U+0180 that pdfLaTeX cannot set at all.
	latexLacks = "ĦħĸĿŀŉŦŧſ"
)

// escapeLatex keeps text as text, but sets the mathematics in it, such as η = 1 or t^0.5, as mathematics.
// So it does with a formula between dollar signs, as in the name of a policy.
func escapeLatex(text string) string {
	text = norm.NFC.String(OneLine(text))
	for _, at := range DollarMath.FindAllStringIndex(text, -1) {
		if formula := text[at[0]:at[1]]; isSafeMath(formula) {
			return escapeLatex(text[:at[0]]) + formula + escapeLatex(text[at[1]:])
		}
	}
	words := strings.Split(text, " ")
	var parts []string
	for len(words) > 0 {
		part, used := latexFormula(words)
		if used == 0 {
			part, used = escapeWord(words[0]), 1
		}
		parts, words = append(parts, part), words[used:]
	}
	return strings.Join(parts, " ")
}

var (
	// punctuated parts a word from the punctuation after it.
	punctuated = regexp.MustCompile(`^(.*?)([,.;:]*)$`)
	// ordinaryWord finds what would pass for mathematics, but is more likely an article, a flag or a dash.
	ordinaryWord = regexp.MustCompile(`^(\(?[aAI]\)?|-|--.*|/|\|+)$`)
	// plainWords are mathematics only beside something that plainly is.
	plainWords = regexp.MustCompile(`^([\d.() ]|\\(` + functionNames + `))*$`)
)

// latexFormula sets the formula with which the words begin, and returns how many of them it takes.
func latexFormula(words []string) (formula string, used int) {
	var terms []string
	var punctuation string
	for _, word := range words {
		parts := punctuated.FindStringSubmatch(word)
		term := latexMath(parts[1])
		if term == "" || ordinaryWord.MatchString(parts[1]) || punctuation != "" {
			break
		}
		terms, punctuation = append(terms, strings.TrimSpace(term)), parts[2]
	}
	formula = strings.Join(terms, " ")
	if plainWords.MatchString(formula) {
		return "", 0
	}
	return "$" + formula + "$" + punctuation, len(terms)
}

// escapeWord keeps a word as text. A long one, such as a policy's formula, may break after its punctuation.
func escapeWord(word string) string {
	const longWord = 16
	var out strings.Builder
	runes := []rune(word)
	sinceBreak := 0
	for i, r := range runes {
		if r == '-' && isMinus(runes, i) {
			r = '−'
		}
		switch {
		case latexText[r] != "":
			out.WriteString(latexText[r])
		case r > unicode.MaxASCII && latexMath(string(r)) != "":
			out.WriteString("$" + strings.TrimSpace(latexMath(string(r))) + "${}")
		case strings.ContainsRune(needsT1, r):
			out.WriteString(`{\fontencoding{T1}\selectfont ` + string(r) + "}")
		case r == '-' && i+1 < len(runes) && runes[i+1] == '-':
			out.WriteString("-{}") // Two would make a dash.
		default:
			out.WriteRune(r)
		}
		sinceBreak++
		if len(runes) > longWord && (sinceBreak >= longWord || strings.ContainsRune(":(*/,+_", r)) {
			out.WriteString(`\allowbreak{}`)
			sinceBreak = 0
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

// writeLatex writes the source, after a comment that names any characters which pdfLaTeX cannot set.
func writeLatex(w io.Writer, source string) error {
	var lacking []rune
	for _, r := range source {
		known := r < 0x180 && !strings.ContainsRune(latexLacks, r) || strings.ContainsRune(needsT1+"ȘșȚț‘’“”—€", r)
		if !known && !slices.Contains(lacking, r) {
			lacking = append(lacking, r)
		}
	}
	if lacking != nil {
		const needs = "% This needs LuaLaTeX or XeLaTeX, the package fontspec, and a font that has "
		source = needs + string(lacking) + "\n" + source
	}
	_, err := io.WriteString(w, source)
	return err
}

// latexCell sets a cell of a table.
func latexCell(v Value) string {
	math := latexMath(v.String())
	switch {
	case v.String() == "-":
		return "--"
	case !v.text && math != "":
		return "$" + math + "$"
	}
	return escapeLatex(v.String())
}

// latexHeader shows a column's name as words, or as its symbol.
func latexHeader(name string) string {
	symbol := map[string]string{"eta": "η", "delta": "Δ", "epsilon": "ε"}[name]
	return escapeLatex(cmp.Or(symbol, strings.ReplaceAll(name, "_", " ")))
}
