package chart

import (
	"math"
	"sort"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
)

// stroke is a solid curve, with any dots on it.
type stroke struct {
	line *plotter.Line
	dots *plotter.Scatter
}

// widenHidden widens each curve that later ones cover, so that it shows beside them.
func widenHidden(axes *plot.Plot, strokes []stroke) {
	const step, mostLayers = 1.7, 3
	layers := make([]int, len(strokes))
	for i := len(strokes) - 1; i >= 0; i-- {
		for j := i + 1; j < len(strokes); j++ {
			under, over := strokes[i].line, strokes[j].line
			if under.Color != over.Color && covers(axes, over.XYs, under.XYs) {
				layers[i] = min(max(layers[i], layers[j]+1), mostLayers)
			}
		}
		strokes[i].line.Width += step * vg.Length(layers[i])
		strokes[i].dots.Radius += step / 2 * vg.Length(layers[i])
	}
}

// covers reports whether most points of under lie within a line's width of the curve over, whose x must rise.
func covers(axes *plot.Plot, over, under plotter.XYs) bool {
	const lineWidth, most = 0.006, 0.8 // as shares of the panel's height, and of the points
	hidden := 0
	for _, p := range under {
		k := sort.Search(len(over), func(k int) bool { return over[k].X >= p.X })
		if k == len(over) || k == 0 && over[0].X > p.X {
			continue
		}
		y := axes.Y.Norm(over[k].Y)
		if over[k].X > p.X {
			x0, x1 := axes.X.Norm(over[k-1].X), axes.X.Norm(over[k].X)
			y += (axes.Y.Norm(over[k-1].Y) - y) * (x1 - axes.X.Norm(p.X)) / (x1 - x0)
		}
		if math.Abs(y-axes.Y.Norm(p.Y)) < lineWidth {
			hidden++
		}
	}
	return float64(hidden) > most*float64(len(under))
}
