package chart

import (
	"strings"
	"sync"

	"codeberg.org/go-fonts/stix/stix2mathregular"
	xfont "golang.org/x/image/font"
	"golang.org/x/image/font/opentype"
	"golang.org/x/text/unicode/norm"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
)

// signFont has the mathematical signs that the font of the text lacks.
var signFont = sync.OnceValue(func() *opentype.Font {
	parsed, _ := opentype.Parse(stix2mathregular.TTF) // It is embedded, and the tests draw with it.
	return parsed
})

const superscripts = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻"

// pen is a font at a height above the baseline.
type pen struct {
	font.Font
	rise vg.Length
}

// script returns the pen of a superscript, or with a negative shift that of a subscript.
func (p pen) script(shift vg.Length) pen {
	p.rise += shift * p.Size
	p.Size *= 0.7
	return p
}

func (p pen) styled(style xfont.Style) pen {
	p.Style = style
	return p
}

// glyphRun is text in one face.
type glyphRun struct {
	face font.Face
	at   vg.Point
	text string
}

// line is one line of text, laid out.
type line struct {
	runs   []glyphRun
	rules  []vg.Rectangle // over roots
	width  vg.Length
	faults []string // what could not be set as it was asked for
}

// typeset lays out text whose formulas stand between dollar signs.
func typeset(text string, base font.Font) *line {
	l, p, done := new(line), pen{Font: base}, 0
	for _, at := range report.DollarMath.FindAllStringIndex(text, -1) {
		l.write(text[done:at[0]], p)
		l.formula(text[at[0]:at[1]], p)
		done = at[1]
	}
	l.write(text[done:], p)
	return l
}

// write appends plain text. Unicode's superscripts and mathematical italics are made from the ordinary letters.
func (l *line) write(text string, p pen) {
	for _, r := range text {
		switch plain := norm.NFKC.String(string(r)); {
		case strings.ContainsRune(superscripts, r):
			l.glyph(plain, p.script(0.38))
		case '₀' <= r && r <= 'ₜ':
			l.glyph(plain, p.script(-0.2))
		case '𝐴' <= r && r <= '𝑧' || '𝛢' <= r && r <= '𝜔' || r == 'ℎ':
			l.glyph(plain, p.styled(xfont.StyleItalic))
		default:
			l.glyph(string(r), p)
		}
	}
}

// glyph appends one character, in the first font that has it.
func (l *line) glyph(char string, p pen) {
	has := func(f *opentype.Font) bool {
		index, _ := f.GlyphIndex(nil, []rune(char)[0])
		return index != 0
	}
	face := font.DefaultCache.Lookup(p.Font, p.Size)
	switch {
	case has(face.Face):
	case has(signFont()):
		face.Face = signFont()
	default:
		l.faults = append(l.faults, "its fonts have no "+char)
	}
	if n := len(l.runs); n > 0 {
		last := &l.runs[n-1]
		if last.face == face && last.at.Y == p.rise && last.at.X+face.Width(last.text) == l.width {
			last.text += char
			l.width = last.at.X + face.Width(last.text)
			return
		}
	}
	if char != " " { // An SVG would drop a leading space.
		l.runs = append(l.runs, glyphRun{face, vg.Point{X: l.width, Y: p.rise}, char})
	}
	l.width += face.Width(char)
}

func (l *line) draw(c vg.Canvas, at vg.Point) {
	for _, run := range l.runs {
		if run.face.Face == signFont() { // An SVG only names its fonts, and few readers have this one.
			fillOutlines(c, run.face, at.Add(run.at), run.text)
		} else {
			c.FillString(run.face, at.Add(run.at), run.text)
		}
	}
	for _, rule := range l.rules {
		c.Fill(vg.Rectangle{Min: at.Add(rule.Min), Max: at.Add(rule.Max)}.Path())
	}
}
