package chart

import (
	"image/color"
	"strings"
	"unicode"
	"unicode/utf8"

	xfont "golang.org/x/image/font"
	"golang.org/x/text/unicode/norm"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
)

// The font lacks most of Unicode's superscripts and all of its mathematical
// italics, so those are set from ordinary glyphs.
type script int

const (
	upright script = iota
	raised
	italic
)

const superscripts = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻"

func scriptOf(r rune) script {
	switch {
	case strings.ContainsRune(superscripts, r):
		return raised
	case '𝐴' <= r && r <= '𝑧' || '𝛼' <= r && r <= '𝜔' || r == 'ℎ':
		return italic
	}
	return upright
}

// typeset calls place with each run of one script, and returns the width of the line.
func typeset(line string, base font.Font, place func(face font.Face, offset vg.Point, run string)) (width vg.Length) {
	for line != "" {
		first, _ := utf8.DecodeRuneInString(line)
		kind, run := scriptOf(first), line
		if end := strings.IndexFunc(line, func(r rune) bool { return scriptOf(r) != kind }); end >= 0 {
			run = line[:end]
		}
		line = line[len(run):]
		f, rise := base, vg.Length(0)
		switch kind {
		case raised:
			run, f.Size, rise = norm.NFKC.String(run), 0.7*base.Size, 0.38*base.Size
		case italic:
			run, f.Style = norm.NFKC.String(run), xfont.StyleItalic
		}
		face := font.DefaultCache.Lookup(f, f.Size)
		word := strings.TrimLeft(run, " ") // An SVG drops leading spaces.
		width += face.Width(run)
		place(face, vg.Point{X: width - face.Width(word), Y: rise}, word)
	}
	return width
}

// typesetter is a text.Handler that knows of scripts.
type typesetter struct{ text.Plain }

func (t typesetter) Box(line string, f font.Font) (width, height, depth vg.Length) {
	_, height, depth = t.Plain.Box(line, f)
	if strings.ContainsAny(line, superscripts) {
		height *= 1.15
	}
	return typeset(line, f, func(font.Face, vg.Point, string) {}), height, depth
}

func (t typesetter) Draw(c vg.Canvas, lines string, style text.Style, at vg.Point) {
	t.Plain.Draw(scripted{c, style.Font}, lines, style, at)
}

type scripted struct {
	vg.Canvas
	base font.Font
}

func (c scripted) FillString(_ font.Face, at vg.Point, line string) {
	typeset(line, c.base, func(face font.Face, offset vg.Point, run string) { c.Canvas.FillString(face, at.Add(offset), run) })
}

var handler = typesetter{text.Plain{Fonts: font.DefaultCache}}

func lettering(size vg.Length, align text.XAlignment) text.Style {
	return text.Style{Color: color.Black, Font: font.From(plot.DefaultFont, size), XAlign: align, YAlign: text.YCenter, Handler: handler}
}

// wrap breaks text at its spaces, so that it fits the width. A character that has
// no glyph, and that XML may forbid, counts as a space. A line break stays.
func wrap(words string, style text.Style, width vg.Length) (lines []string) {
	for paragraph := range strings.Lines(words) {
		first := len(lines)
		for word := range strings.FieldsFuncSeq(paragraph, func(r rune) bool { return r == ' ' || !unicode.IsGraphic(r) }) {
			if last := len(lines) - 1; last >= first && style.Width(lines[last]+" "+word) < width {
				lines[last] += " " + word
			} else {
				lines = append(lines, word)
			}
		}
	}
	return lines
}
