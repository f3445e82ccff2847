package chart

import (
	"image/color"
	"slices"
	"strings"
	"unicode"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
)

const (
	margin     vg.Length = 8
	lineHeight vg.Length = 16
	swatch     vg.Length = 24
)

func newCanvas(width, height vg.Length, format string) (vg.CanvasWriterTo, error) {
	if format == "png" {
		return vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(width, height), vgimg.UseDPI(130))}, nil
	}
	return draw.NewFormattedCanvas(width, height, format)
}

func lettering(size vg.Length, align text.XAlignment) text.Style {
	return text.Style{
		Color: color.Black, Font: font.From(plot.DefaultFont, size),
		XAlign: align, YAlign: text.YCenter, Handler: plot.DefaultTextHandler,
	}
}

var titleStyle, legendStyle = lettering(13, text.XCenter), lettering(11, text.XLeft)

// drawable puts a space for each character that has no glyph, and that XML may forbid. A line break stays.
func drawable(text string) string {
	return strings.Map(func(r rune) rune {
		if r == '\n' || unicode.IsGraphic(r) {
			return r
		}
		return ' '
	}, text)
}

// titleLines breaks a title so that it fits the page.
func titleLines(title string, width vg.Length) (lines []string) {
	for word := range strings.FieldsSeq(title) {
		if last := len(lines) - 1; last >= 0 && titleStyle.Width(lines[last]+" "+word) < width-2*margin {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}

func drawTitle(page draw.Canvas, lines []string) {
	for i, line := range lines {
		page.FillText(titleStyle, vg.Point{X: page.Center().X, Y: page.Max.Y - lineHeight*(vg.Length(i)+0.7)}, line)
	}
}

// legend runs along the foot of the figure, where it cannot hide a curve.
type legend struct {
	entries []legendEntry
	height  vg.Length
}

type legendEntry struct {
	name   string
	thumbs []plot.Thumbnailer
	at     vg.Point // from the legend's top left corner, downwards
}

func (l *legend) add(name string, thumbs []plot.Thumbnailer) {
	if name != "" && len(thumbs) > 0 && !slices.ContainsFunc(l.entries, func(e legendEntry) bool { return e.name == name }) {
		l.entries = append(l.entries, legendEntry{name: name, thumbs: thumbs})
	}
}

// layOut places the entries in lines, and returns their height.
func (l *legend) layOut(width vg.Length) vg.Length {
	const indent, widerFont = 5 * margin, 1.3 // The viewer of an SVG may lack our font.
	x := width
	for i := range l.entries {
		needed := swatch + 2*margin + widerFont*legendStyle.Width(l.entries[i].name)
		if x+needed > width {
			x, l.height = indent, l.height+lineHeight
		}
		l.entries[i].at = vg.Point{X: x, Y: l.height}
		x += needed
	}
	return l.height
}

func (l *legend) draw(page draw.Canvas) {
	for _, e := range l.entries {
		corner := vg.Point{X: e.at.X, Y: l.height - e.at.Y + margin/2}
		box := draw.Canvas{Canvas: page.Canvas, Rectangle: vg.Rectangle{Min: corner, Max: corner.Add(vg.Point{X: swatch, Y: 10})}}
		for _, thumb := range e.thumbs {
			thumb.Thumbnail(&box)
		}
		page.FillText(legendStyle, vg.Point{X: box.Max.X + margin/2, Y: box.Center().Y}, e.name)
	}
}
