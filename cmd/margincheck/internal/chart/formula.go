package chart

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"codeberg.org/go-latex/latex"
	"codeberg.org/go-latex/latex/ast"
	"codeberg.org/go-latex/latex/drawtex"
	texfont "codeberg.org/go-latex/latex/font"
	"codeberg.org/go-latex/latex/font/ttf"
	"codeberg.org/go-latex/latex/mtex/symbols"
	xfont "golang.org/x/image/font"
	"gonum.org/v1/plot/vg"
)

// go-latex parses a formula and knows TeX's symbols. Its own layout has no superscripts, so the layout is here.

// respellings turn what the library's parser refuses into what it reads.
var respellings = [][2]string{
	{"\u00a0", " "},
	{`\\(left|right)\b`, ""},
	{`\\(mathrm|text)\b`, `\operatorname`},
	{`\\exp\b`, `\operatorname{exp}`},
	{`\\bar\b`, `\overline`}, {`\\to\b`, `\rightarrow`},
	{`\\le\b`, `\leq`}, {`\\ge\b`, `\geq`}, {`\\ne\b`, `\neq`},
	{`\\\|`, `\Vert `}, {`\|`, `\vert `},
	{`(\d)([\pL_])`, "$1 $2"}, // It would read 2e as the start of a number.
}

// formula appends TeX's mathematics. One that cannot be read is shown as it was typed.
func (l *line) formula(source string, p pen) {
	before := *l
	defer func() {
		if cause := recover(); cause != nil { // The library reports every error so.
			*l = before
			l.write(source, p)
			l.faults = append(l.faults, fmt.Sprintf("%s is shown as typed (%v)", source, cause))
		}
	}()
	respelt := source
	for _, r := range respellings {
		respelt = regexp.MustCompile(r[0]).ReplaceAllString(respelt, r[1])
	}
	// Spaces count inside \text, and the parser drops them.
	respelt = regexp.MustCompile(`\\operatorname\{[^}]*`).ReplaceAllStringFunc(respelt, func(text string) string {
		return strings.ReplaceAll(text, " ", `\;`)
	})
	tree, err := latex.ParseExpr(respelt)
	if err != nil {
		panic(err)
	}
	l.nodes(ast.List{tree}, p.styled(xfont.StyleItalic))
}

// nodes appends a list of terms. Only their letters take the pen's italics.
func (l *line) nodes(list ast.List, p pen) {
	upright := p.styled(xfont.StyleNormal)
	var baseStart, baseEnd vg.Length // of the last term, to which scripts attach
	var accent string
	for i, node := range list {
		start := l.width
		afterOperand := i > 0 && isOperand(list[i-1])
		script := func(n ast.Node, shift vg.Length) {
			l.width = baseEnd + p.Size/20
			l.nodes(ast.List{n}, p.script(shift))
			l.width = max(l.width, start)
		}
		switch n := node.(type) {
		case *ast.Sup:
			script(n.Node, 0.38)
			continue
		case *ast.Sub:
			script(n.Node, -0.2)
			continue
		case ast.List:
			l.nodes(n, p)
		case *ast.MathExpr:
			l.nodes(n.List, p)
		case *ast.Word:
			l.write(n.Text, p)
		case *ast.Literal:
			l.write(n.Text, upright)
		case *ast.Symbol:
			l.symbol(n.Text, afterOperand, upright)
		case *ast.Macro:
			if mark := accents[n.Name.Name]; mark != "" {
				accent = mark
				continue
			}
			l.macro(n, afterOperand, p)
			if isFunction(n) && i+1 < len(list) && isOperand(list[i+1]) {
				l.width += p.Size / 6
			}
		}
		baseStart, baseEnd = start, l.width
		if accent != "" {
			over := upright
			over.rise += p.Size / 5
			l.width = (baseStart+baseEnd)/2 - p.Size/10
			l.write(accent, over)
			l.width, accent = baseEnd, ""
		}
	}
}

var accents = map[string]string{`\hat`: "ˆ", `\tilde`: "˜", `\dot`: "˙"}

func isFunction(m *ast.Macro) bool { return symbols.FunctionNames.Has(m.Name.Name[1:]) }

// isOperand reports whether an operator after this term is binary, unlike the minus of = −1.
func isOperand(node ast.Node) bool {
	switch n := node.(type) {
	case *ast.Symbol:
		return n.Text == ")" || n.Text == "]"
	case *ast.Macro:
		return !symbols.IsSpaced(n.Name.Name)
	}
	return true
}

func (l *line) macro(m *ast.Macro, afterOperand bool, p pen) {
	argument := func(i int) ast.List { return m.Args[i].(*ast.Arg).List }
	upright := p.styled(xfont.StyleNormal)
	switch name := m.Name.Name; name {
	case `\frac`, `\tfrac`, `\dfrac`: // A label has one line, so a fraction gets a slash.
		l.grouped(argument(0), p)
		l.write("/", upright)
		l.grouped(argument(1), p)
	case `\sqrt`, `\overline`:
		if name == `\sqrt` {
			l.write("√", upright)
		}
		start := vg.Point{X: l.width, Y: p.rise + 0.8*p.Size}
		l.nodes(argument(0), p)
		l.rules = append(l.rules, vg.Rectangle{Min: start, Max: vg.Point{X: l.width, Y: start.Y + p.Size/25}})
	case `\mathit`:
		l.nodes(argument(0), p)
	case `\operatorname`:
		l.nodes(argument(0), upright)
	case `\mathbf`:
		upright.Weight = xfont.WeightBold
		l.nodes(argument(0), upright)
	case `\mathbb`, `\mathcal`:
		for _, letter := range argument(0)[0].(*ast.Word).Text {
			l.write(string([]rune(alphabets[name])[letter-'A']), upright)
		}
	case `\,`, `\;`, `\:`, `\quad`:
		l.write(" ", upright)
	default:
		if isFunction(m) {
			l.write(name[1:], upright)
		} else if char := character(name); unicode.IsLower([]rune(char)[0]) {
			l.write(char, p)
		} else {
			l.symbol(name, afterOperand, upright)
		}
	}
}

var alphabets = map[string]string{
	`\mathbb`:  "𝔸𝔹ℂ𝔻𝔼𝔽𝔾ℍ𝕀𝕁𝕂𝕃𝕄ℕ𝕆ℙℚℝ𝕊𝕋𝕌𝕍𝕎𝕏𝕐ℤ",
	`\mathcal`: "𝒜ℬ𝒞𝒟ℰℱ𝒢ℋℐ𝒥𝒦ℒℳ𝒩𝒪𝒫𝒬ℛ𝒮𝒯𝒰𝒱𝒲𝒳𝒴𝒵",
}

// grouped puts brackets around anything but one symbol or number, with its scripts.
func (l *line) grouped(list ast.List, p pen) {
	isTerm := func(node ast.Node) bool {
		_, sup := node.(*ast.Sup)
		_, sub := node.(*ast.Sub)
		return !sup && !sub
	}
	word, _ := list[0].(*ast.Word)
	if slices.ContainsFunc(list[1:], isTerm) || word != nil && len([]rune(word.Text)) > 1 {
		list = slices.Concat(ast.List{&ast.Symbol{Text: "("}}, list, ast.List{&ast.Symbol{Text: ")"}})
	}
	l.nodes(list, p)
}

func (l *line) symbol(name string, afterOperand bool, p pen) {
	var space vg.Length
	if afterOperand && symbols.IsSpaced(name) && p.rise == 0 {
		space = p.Size / 4
	}
	l.width += space
	l.write(character(name), p)
	if name == "," {
		space = p.Size / 6
	}
	l.width += space
}

// character returns the character of a TeX symbol. The library gives its table only through what it draws.
func character(name string) string {
	canvas := drawtex.New()
	ttf.New(canvas).RenderGlyph(0, 0, texfont.Font{Type: "rm", Size: 10}, name, 72)
	return canvas.Ops()[0].(drawtex.GlyphOp).Glyph.Symbol
}
