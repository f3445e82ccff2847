package report

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// latexSymbols gives the mathematics of each sign, with LaTeX's own names alone.
var latexSymbols = pairs(`
	α \alpha β \beta γ \gamma δ \delta ε \varepsilon ϵ \epsilon ζ \zeta η \eta θ \theta ι \iota κ \kappa λ \lambda
	μ \mu ν \nu ξ \xi ο o π \pi ρ \rho σ \sigma ς \varsigma τ \tau υ \upsilon φ \varphi ϕ \phi χ \chi ψ \psi ω \omega
	Γ \Gamma Δ \Delta Θ \Theta Λ \Lambda Ξ \Xi Π \Pi Σ \Sigma Υ \Upsilon Φ \Phi Ψ \Psi Ω \Omega ℓ \ell
	≤ \le ≥ \ge ≈ \approx ≠ \ne ∼ \sim ∝ \propto ∈ \in ≪ \ll ≫ \gg → \to ± \pm − - × \times · \cdot ⋅ \cdot
	∞ \infty √ \surd ✓ \surd ½ \frac12 ′ {}' ° {}^\circ ∫ \int ∑ \sum ∂ \partial ∇ \nabla ⟨ \langle ⟩ \rangle ‖ \|`)

func pairs(text string) map[string]string {
	words, table := strings.Fields(text), map[string]string{}
	for i := 0; i < len(words); i += 2 {
		table[words[i]] = words[i+1]
	}
	return table
}

const superscripts, subscripts = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿⁱᵇᵏʰᵀ", "₀₁₂₃₄₅₆₇₈₉₊₋ᵢⱼₖₜ"

// mathToken cuts a word of plain text, such as 0.3t^(-1/2), into what mathematics is made of.
var mathToken = regexp.MustCompile(strings.Join([]string{
	`[\^√](\([^()]+\)|[-−]?(\d+(\.\d+)?|\pL))`, // a power or a root, with its argument
	`[` + superscripts + `]+`, `[` + subscripts + `]+`,
	`\d+(\.\d+)?(\(\d+\))?(e[-+]?\d+)?`, // a number, perhaps with its error
	`[A-Za-z]+(\d|\x{302})?`,
	`.`,
}, "|"))

const functionNames = "ln|log|exp|sin|cos|tan|min|max"

var (
	latexFunction = regexp.MustCompile(`^(` + functionNames + `)$`)
	latexVariable = regexp.MustCompile(`^([A-Za-z])(\d|\x{302})?$`)
	powerOfTen    = regexp.MustCompile(`^(.*)e\+?(-?)0*(\d+)$`)
)

// latexMath returns a word as mathematics, or "" if it is not all mathematics.
func latexMath(word string) string {
	var out string
	for _, token := range mathToken.FindAllString(word, -1) {
		math := latexToken(token)
		if math == "" {
			return ""
		}
		if strings.ContainsAny(math[:1], "^_") && (out == "" || strings.HasSuffix(out, "}")) {
			out += "{}" // TeX refuses a second power on one base.
		}
		out += math
	}
	return out
}

func latexToken(token string) string {
	first := []rune(token)[0]
	argument := strings.TrimPrefix(token, string(first))
	enclose := func(command, inner string) string {
		inner = latexMath(inner)
		if inner == "" {
			return ""
		}
		return command + "{" + inner + "}"
	}
	switch plain := norm.NFKC.String(token); {
	case first == '^':
		return enclose("^", strings.Trim(argument, "()"))
	case first == '√' && argument != "":
		return enclose(`\sqrt`, strings.Trim(argument, "()"))
	case strings.ContainsRune(superscripts, first):
		return enclose("^", plain)
	case strings.ContainsRune(subscripts, first):
		return enclose("_", plain)
	case '0' <= first && first <= '9':
		return strings.TrimPrefix(powerOfTen.ReplaceAllString(token, `$1{\times}10^{$2$3}`), `1{\times}`)
	case latexSymbols[token] != "":
		return strings.Replace(latexSymbols[token]+" ", "- ", "-", 1) // A space ends a command's name.
	case latexFunction.MatchString(token):
		return `\` + token + " "
	case len(token) == 1 && strings.Contains("=<>+-/()|", token):
		return token
	case first >= '𝐴' && plain != token: // an italic letter
		return latexMath(plain)
	}
	switch parts := latexVariable.FindStringSubmatch(token); {
	case parts == nil:
		return ""
	case parts[2] == "":
		return token
	case parts[2] == "\u0302":
		return `\hat ` + parts[1]
	default:
		return parts[1] + "_{" + parts[2] + "}"
	}
}

// DollarMath finds a formula between dollar signs. As in Pandoc, "$5 or $6" is none.
var DollarMath = regexp.MustCompile(`\$[^\s$]([^$]*[^\s$\\])?\$\B`)

// isSafeMath reports whether a user's formula can go to LaTeX as it is: it only sets symbols, and its braces match.
func isSafeMath(formula string) bool {
	commands := strings.Fields(`\frac \sqrt \hat \bar \tilde \mathrm \mathbf \mathcal \leq \geq \star \,`)
	for _, command := range latexSymbols {
		commands = append(commands, command)
	}
	depth := 0
	for _, token := range regexp.MustCompile(`\\([A-Za-z]+|.)|.`).FindAllString(formula, -1) {
		depth += map[string]int{"{": 1, "}": -1}[token]
		known := slices.Contains(commands, token) || token[0] == '\\' && latexFunction.MatchString(token[1:])
		if depth < 0 || !known && (len(token) > 1 || strings.Contains(`\#%&~`, token)) {
			return false
		}
	}
	return depth == 0 && !strings.Contains(formula, "^^") // TeX reads ^^5c as a backslash.
}
