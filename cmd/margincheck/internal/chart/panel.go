package chart

import (
	"image/color"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/margincheck/margincheck/internal/num/numeric"
)

// palette starts with the colours of Okabe and Ito, which colour-blind readers can tell apart.
var palette = []color.NRGBA{
	{0, 114, 178, 255}, {213, 94, 0, 255}, {0, 158, 115, 255}, {204, 121, 167, 255},
	{230, 159, 0, 255}, {86, 180, 233, 255}, {120, 120, 120, 255}, {136, 34, 85, 255},
	{153, 153, 51, 255}, {51, 34, 136, 255},
}

func colorOf(s Series) color.NRGBA {
	switch s.Color {
	case Black:
		return color.NRGBA{A: 255}
	case Grey:
		return color.NRGBA{170, 170, 170, 255}
	}
	return palette[s.Color%len(palette)]
}

func tint(s Series) color.NRGBA {
	c := colorOf(s)
	c.A = 70
	return c
}

func (p Panel) build(key *legend, width vg.Length) *plot.Plot {
	axes := plot.New()
	axes.Title.TextStyle.Handler = handler
	for _, axis := range []*plot.Axis{&axes.X, &axes.Y} {
		axis.Label.TextStyle.Handler, axis.Tick.Label.Handler = handler, handler
	}
	fit := func(label string) string { return strings.Join(wrap(label, axes.Title.TextStyle, width), "\n") }
	axes.Title.Text, axes.X.Label.Text, axes.Y.Label.Text = fit(p.Title), fit(p.XLabel), fit(p.YLabel)
	axes.X.Tick.Length, axes.Y.Tick.Length, axes.Y.Label.Padding = 4, 4, 3
	var strokes []stroke
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = color.Gray{Y: 232}, color.Gray{Y: 232}
	axes.Add(grid)
	heat := p.heatMap()
	if heat != nil {
		axes.Add(heat)
		width -= barWidth
	}
	for _, s := range p.Series {
		var thumbs []plot.Thumbnailer
		for _, part := range p.parts(s, &strokes) {
			axes.Add(part)
			if thumb, ok := part.(plot.Thumbnailer); ok {
				thumbs = append(thumbs, thumb)
			}
		}
		key.add(s.Name, thumbs)
	}
	if heat != nil {
		heat.frame(axes)
	}
	fitAxis(&axes.X, p.LogX)
	fitAxis(&axes.Y, p.LogY)
	thinLabels(&axes.X, max(width-4*margin, margin))
	widenHidden(axes, strokes)
	return axes
}

// draw fills a tile with the axes that build returned.
func (p Panel) draw(axes *plot.Plot, tile draw.Canvas) {
	if heat := p.heatMap(); heat != nil {
		tile = draw.Crop(tile, 0, margin-barWidth, 0, 0)
		heat.drawBar(axes.DataCanvas(tile), printable(p.ZLabel))
	}
	axes.Draw(tile)
}

func (p Panel) shows(x, y float64) bool {
	return numeric.Finite(x) && numeric.Finite(y) && (x > 0 || !p.LogX) && (y > 0 || !p.LogY)
}

func (p Panel) visible(x, y []float64) (points plotter.XYs) {
	for i := range y {
		if p.shows(x[i], y[i]) {
			points = append(points, plotter.XY{X: x[i], Y: y[i]})
		}
	}
	return points
}

// parts returns what draws one series, from the bottom up. It adds a solid curve to strokes.
func (p Panel) parts(s Series, solid *[]stroke) []plot.Plotter {
	if s.Boxes != nil {
		return []plot.Plotter{shading{s.Boxes, tint(s)}}
	}
	if s.Z != nil {
		return nil
	}
	parts := p.uncertainty(s)
	points := p.visible(s.X, s.Y)
	if len(points) == 0 || s.Style == Area {
		return parts
	}
	line, dots := &plotter.Line{XYs: points}, &plotter.Scatter{XYs: points}
	line.Color, line.Width = colorOf(s), 1.4
	dots.GlyphStyle = draw.GlyphStyle{Color: colorOf(s), Radius: 2.4, Shape: draw.CircleGlyph{}}
	switch s.Style {
	case Dashed:
		line.Dashes, line.Width = []vg.Length{4, 3}, 1.1
	case Specks:
		dots.Radius = 0.9
	case Line, LinePoints:
		if s.Color >= len(palette) { // The colours have run out.
			line.Dashes = []vg.Length{7, 2, 1.5, 2}
		}
		*solid = append(*solid, stroke{line, dots})
	}
	if !s.dotted() || s.Style == LinePoints {
		parts = append(parts, line)
	}
	if s.dotted() || len(points) == 1 {
		parts = append(parts, dots)
	}
	return parts
}

// uncertainty returns the error bars, or the band, of a series.
func (p Panel) uncertainty(s Series) []plot.Plotter {
	var low, high plotter.XYs
	for i := range min(len(s.Low), len(s.High)) {
		bottom := min(s.Low[i], s.High[i])
		if p.LogY && bottom <= 0 { // A logarithmic axis has no room for it, so stop a decade and a half down.
			bottom = s.High[i] / 30
		}
		if p.shows(s.X[i], bottom) && p.shows(s.X[i], s.High[i]) {
			low = append(low, plotter.XY{X: s.X[i], Y: bottom})
			high = append(high, plotter.XY{X: s.X[i], Y: s.High[i]})
		}
	}
	if len(low) == 0 {
		return nil
	}
	if s.dotted() || len(low) == 1 {
		bars := &plotter.YErrorBars{XYs: low, YErrors: make(plotter.YErrors, len(low))}
		bars.Color, bars.Width = colorOf(s), 1
		for i := range low {
			bars.YErrors[i].High = high[i].Y - low[i].Y
		}
		return []plot.Plotter{bars}
	}
	slices.Reverse(high)
	return []plot.Plotter{&plotter.Polygon{XYs: []plotter.XYs{append(low, high...)}, Color: tint(s)}}
}

type shading struct {
	boxes []Box
	fill  color.Color
}

func (a shading) Thumbnail(c *draw.Canvas) {
	c.SetColor(a.fill)
	c.Fill(c.Rectangle.Path())
}

// Plot fills the boxes as one path, so that no seam shows between them.
func (a shading) Plot(c draw.Canvas, p *plot.Plot) {
	toX, toY := p.Transforms(&c)
	corner := func(x, y float64) vg.Point {
		return vg.Point{X: toX(min(max(x, p.X.Min), p.X.Max)), Y: toY(min(max(y, p.Y.Min), p.Y.Max))}
	}
	var path vg.Path
	for _, b := range a.boxes {
		r := vg.Rectangle{Min: corner(b.Left, b.Bottom), Max: corner(b.Right, b.Top)}
		if r.Size().X > 0 && r.Size().Y > 0 {
			path = append(path, r.Path()...)
		}
	}
	if path != nil {
		c.SetColor(a.fill)
		c.Fill(path)
	}
}
