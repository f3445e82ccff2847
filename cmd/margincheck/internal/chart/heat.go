package chart

import (
	"cmp"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/palette/moreland"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/margincheck/margincheck/internal/num/numeric"
)

// heatMap colours a cell around each point of a grid. gonum's own takes no logarithmic axis.
type heatMap struct {
	Series
	columns, rows map[float64][2]float64 // the sides of the cells, by their x or y
	scale         plot.Axis              // of the colours
}

func (p Panel) showsColor(z float64) bool { return numeric.Finite(z) && (z > 0 || !p.LogZ) }

// heatMap returns the panel's heat map, or nil if it has none.
func (p Panel) heatMap() *heatMap {
	i := slices.IndexFunc(p.Series, func(s Series) bool { return s.Z != nil })
	if i < 0 {
		return nil
	}
	h, s := &heatMap{}, p.Series[i]
	h.scale.Min, h.scale.Max, h.scale.Scale = math.Inf(1), math.Inf(-1), plot.LinearScale{}
	var xs, ys []float64
	for k, z := range s.Z {
		if !p.shows(s.X[k], s.Y[k]) {
			continue
		}
		xs, ys = append(xs, s.X[k]), append(ys, s.Y[k])
		if p.showsColor(z) {
			h.Add(s.X[k], s.Y[k])
			h.Z = append(h.Z, z)
			h.scale.Min, h.scale.Max = min(h.scale.Min, z), max(h.scale.Max, z)
		}
	}
	h.columns, h.rows = cellSides(xs, p.LogX), cellSides(ys, p.LogY)
	fitAxis(&h.scale, p.LogZ)
	return h
}

// cellSides puts a side halfway between each two neighbours, as the axis measures it.
func cellSides(centres []float64, logarithmic bool) map[float64][2]float64 {
	centres = slices.Compact(slices.Sorted(slices.Values(centres)))
	towards := func(from, to, share float64) float64 {
		if logarithmic {
			return from * math.Pow(to/from, share)
		}
		return from + share*(to-from)
	}
	sides := map[float64][2]float64{}
	for i, x := range centres {
		before, after := centres[max(i-1, 0)], centres[min(i+1, len(centres)-1)]
		if before == after {
			after = x + cmp.Or(math.Abs(x), 1)
		}
		low, high := towards(x, before, 0.5), towards(x, after, 0.5)
		if before == x {
			low = towards(x, after, -0.5)
		} else if after == x {
			high = towards(x, before, -0.5)
		}
		sides[x] = [2]float64{low, high}
	}
	return sides
}

// frame fits the axes to the cells, whatever else is drawn over them.
func (h *heatMap) frame(axes *plot.Plot) {
	for axis, cells := range map[*plot.Axis]map[float64][2]float64{&axes.X: h.columns, &axes.Y: h.rows} {
		axis.Min, axis.Max, axis.Padding = math.Inf(1), math.Inf(-1), 0
		for _, sides := range cells {
			axis.Min, axis.Max = min(axis.Min, sides[0]), max(axis.Max, sides[1])
		}
	}
}

// shades get darker evenly, so that they print in grey, and stay light enough to show a black line.
var shades, _ = moreland.NewLuminance([]color.Color{
	color.NRGBA{34, 104, 172, 255}, color.NRGBA{65, 182, 196, 255}, color.NRGBA{255, 255, 204, 255},
})

func init() { shades.SetMax(1) }

// shade returns the colour at a share of the way from the least value to the largest.
func shade(share float64) color.Color {
	c, _ := shades.At(1 - min(max(share, 0), 1)) // It fails only outside its range.
	return c
}

// fillCell strokes a rectangle too, so that no seam shows between two.
func fillCell(c draw.Canvas, r vg.Rectangle, paint color.Color) {
	c.SetLineStyle(draw.LineStyle{Color: paint, Width: 0.5})
	c.Fill(r.Path())
	c.Stroke(r.Path())
}

func (h *heatMap) Plot(c draw.Canvas, axes *plot.Plot) {
	toX, toY := axes.Transforms(&c)
	for k, z := range h.Z {
		x, y := h.columns[h.X[k]], h.rows[h.Y[k]]
		cell := vg.Rectangle{Min: vg.Point{X: toX(x[0]), Y: toY(y[0])}, Max: vg.Point{X: toX(x[1]), Y: toY(y[1])}}
		fillCell(c, cell, shade(h.scale.Norm(z)))
	}
}

// barWidth is the room that the colour bar takes beside its panel.
const barWidth vg.Length = 60

// drawBar draws the key to the colours on the right of the area that the cells fill.
func (h *heatMap) drawBar(cells draw.Canvas, label string) {
	const steps = 64
	left, right := cells.Max.X+margin, cells.Max.X+2*margin
	for i := range steps {
		low, high := cells.Y(float64(i)/steps), cells.Y(float64(i+1)/steps)
		step := vg.Rectangle{Min: vg.Point{X: left, Y: low}, Max: vg.Point{X: right, Y: high}}
		fillCell(cells, step, shade((float64(i)+0.5)/steps))
	}
	tickStyle, labelStyle := lettering(10, text.XLeft), lettering(12, text.XCenter)
	var widest vg.Length
	for _, tick := range slices.DeleteFunc(h.scale.Tick.Marker.Ticks(h.scale.Min, h.scale.Max), plot.Tick.IsMinor) {
		y := cells.Y(h.scale.Norm(tick.Value))
		cells.StrokeLine2(draw.LineStyle{Color: color.Black, Width: 0.5}, right, y, right+3, y)
		cells.FillText(tickStyle, vg.Point{X: right + 5, Y: y}, tick.Label)
		widest = max(widest, tickStyle.Width(tick.Label))
	}
	labelStyle.Rotation = math.Pi / 2
	cells.FillText(labelStyle, vg.Point{X: right + widest + 2*margin, Y: cells.Center().Y}, label)
}
