package view

import (
	"slices"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/chart"
)

// cells is the number of columns in which a region is traced, and of probes in each.
const cells = 400

// window is the rectangle from (−x, −y) to (x, y).
type window struct{ x, y float64 }

// corners returns two bands of no size, which stretch the axes over the window.
func (w window) corners() []chart.Series {
	at := func(x, y float64) chart.Series {
		return chart.Series{X: []float64{x, x}, Low: []float64{y, y}, High: []float64{y, y}, Style: chart.Area}
	}
	return []chart.Series{at(-w.x, -w.y), at(w.x, w.y)}
}

type span struct{ low, high float64 }

func (a span) touches(b span) bool { return a.low <= b.high && b.low <= a.high }

// shade covers a region with bands, named and coloured as like is. A band runs
// on for as long as the spans of one column touch those of the next.
func (w window) shade(like chart.Series, inside func(x, y float64) bool) (bands []chart.Series) {
	like.Style = chart.Area
	var previous []span
	extend := func(x float64, spans []span) {
		for i, s := range spans {
			band := &bands[len(bands)-len(spans)+i]
			band.X, band.Low, band.High = append(band.X, x), append(band.Low, s.low), append(band.High, s.high)
		}
	}
	width := 2 * w.x / cells
	for column := range cells {
		left := -w.x + float64(column)*width
		spans := w.spans(func(y float64) bool { return inside(left+width/2, y) })
		if !slices.EqualFunc(previous, spans, span.touches) {
			extend(left, previous)
			bands = append(bands, slices.Repeat([]chart.Series{like}, len(spans))...)
			extend(left, spans)
		}
		extend(left+width/2, spans)
		previous = spans
	}
	extend(w.x, previous)
	return bands
}

// spans returns the parts of one column that lie inside.
func (w window) spans(inside func(y float64) bool) (spans []span) {
	height := 2 * w.y / cells
	within := inside(-w.y)
	if within {
		spans = append(spans, span{-w.y, w.y})
	}
	for probe := 1; probe <= cells; probe++ {
		y := -w.y + float64(probe)*height
		if inside(y) == within {
			continue
		}
		edge := y - height/2
		for step := height / 4; step > height/100; step /= 2 {
			if inside(edge) == within {
				edge += step
			} else {
				edge -= step
			}
		}
		if within = !within; within {
			spans = append(spans, span{edge, w.y})
		} else {
			spans[len(spans)-1].high = edge
		}
	}
	return spans
}
