package chart

import (
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"
)

const (
	margin     vg.Length = 8
	lineHeight vg.Length = 16
	swatch     vg.Length = 24
)

// newCanvas takes the resolution of a PNG, in dots per inch.
func newCanvas(width, height vg.Length, format string, dpi int) vg.CanvasWriterTo {
	switch format {
	case "png":
		return vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(width, height), vgimg.UseDPI(dpi))}
	case "pdf":
		return pdfCanvas{vgpdf.New(width, height)}
	}
	return vgsvg.New(width, height)
}

var titleStyle, legendStyle = lettering(13, text.XCenter), lettering(11, text.XLeft)

// legend runs along the foot of the figure, where it cannot hide a curve.
type legend struct {
	entries []legendEntry
	height  vg.Length
}

type legendEntry struct {
	name   string
	lines  []string
	thumbs []plot.Thumbnailer
	at     vg.Point // from the legend's top left corner, downwards
}

func (l *legend) add(name string, thumbs []plot.Thumbnailer) {
	listed := slices.ContainsFunc(l.entries, func(e legendEntry) bool { return e.name == name })
	if name != "" && len(thumbs) > 0 && !listed {
		l.entries = append(l.entries, legendEntry{name: name, thumbs: thumbs})
	}
}

// layOut places the entries in lines, and returns their height.
func (l *legend) layOut(width vg.Length) vg.Length {
	const indent, gap = 2 * margin, 2.5 * margin
	x, top := width, vg.Length(0)
	for i := range l.entries {
		e := &l.entries[i]
		e.lines = wrap(e.name, legendStyle, width-indent-swatch-gap)
		needed := swatch + gap + legendStyle.Width(strings.Join(e.lines, "\n"))
		if x+needed > width {
			x, top = indent, l.height
		}
		e.at = vg.Point{X: x, Y: top + lineHeight}
		l.height = max(l.height, top+lineHeight*vg.Length(len(e.lines)))
		x += needed
	}
	return l.height
}

func (l *legend) draw(page draw.Canvas) {
	for _, e := range l.entries {
		corner := vg.Point{X: e.at.X, Y: l.height - e.at.Y + margin/2}
		box := draw.Canvas{Canvas: page.Canvas}
		box.Min, box.Max = corner, corner.Add(vg.Point{X: swatch, Y: 10})
		for _, thumb := range e.thumbs {
			thumb.Thumbnail(&box)
		}
		for i, line := range e.lines {
			at := vg.Point{X: box.Max.X + margin/2, Y: box.Center().Y - lineHeight*vg.Length(i)}
			page.FillText(legendStyle, at, line)
		}
	}
}
