package chart

import (
	"image/color"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
)

// typesetter is a text.Handler that sets each line by [typeset].
type typesetter struct{ text.Plain }

func (t typesetter) Box(words string, f font.Font) (width, height, depth vg.Length) {
	_, height, depth = t.Plain.Box(words, f)
	if strings.ContainsAny(words, superscripts+"^") {
		height *= 1.15
	}
	return typeset(words, f).width, height, depth
}

func (t typesetter) Draw(c vg.Canvas, lines string, style text.Style, at vg.Point) {
	t.Plain.Draw(typesetCanvas{c, style}, lines, style, at)
}

type typesetCanvas struct {
	vg.Canvas
	style text.Style
}

// FillString is given a place that aligns the words as plain text, and mends it.
func (c typesetCanvas) FillString(plain font.Face, at vg.Point, words string) {
	l := typeset(words, c.style.Font)
	at.X += vg.Length(c.style.XAlign) * (l.width - plain.Width(words))
	l.draw(c.Canvas, at)
}

var handler = typesetter{text.Plain{Fonts: font.DefaultCache}}

func lettering(size vg.Length, align text.XAlignment) text.Style {
	return text.Style{
		Color: color.Black, Font: font.From(plot.DefaultFont, size), Handler: handler,
		XAlign: align, YAlign: text.YCenter,
	}
}

// printable turns into a space each character that has no glyph, and that XML may forbid. A line break stays.
func printable(words string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && !unicode.IsGraphic(r) {
			return ' '
		}
		return r
	}, norm.NFC.String(words))
}

// wrap breaks text at the spaces outside its formulas, so that it fits the width.
func wrap(words string, style text.Style, width vg.Length) (lines []string) {
	words = report.DollarMath.ReplaceAllStringFunc(printable(words), strings.NewReplacer(" ", "\u00a0").Replace)
	for paragraph := range strings.Lines(words) {
		first := len(lines)
		for word := range strings.FieldsFuncSeq(paragraph, func(r rune) bool { return r == ' ' || r == '\n' }) {
			if last := len(lines) - 1; last >= first && style.Width(lines[last]+" "+word) < width {
				lines[last] += " " + word
			} else {
				lines = append(lines, word)
			}
		}
	}
	return lines
}
