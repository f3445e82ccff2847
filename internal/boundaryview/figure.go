package boundaryview

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/margincheck/margincheck/internal/boundary"
	"github.com/margincheck/margincheck/internal/chart"
)

// Figure draws what each rule selects over some of the rows and then, given a
// sweep, recall and held-out precision against the number of bins.
func Figure(heading string, m boundary.Model, rows []boundary.Row, labelled bool, sweep []boundary.Assessment) chart.Figure {
	f := chart.Figure{Title: heading + ". Shaded areas are selected."}
	if labelled {
		f.Title += " Black dots are positive, grey ones negative."
	}
	dots := scatter(rows)
	for _, rule := range m.Rules {
		f.Panels = append(f.Panels, chart.Panel{
			Title: string(rule.Method), XLabel: "score", YLabel: "uncertainty",
			Under: []plot.Plotter{selectedArea(m.Binning, rule), dots},
		})
	}
	if len(sweep) > 0 {
		f.Panels = append(f.Panels, sweepPanels(m, sweep)...)
	}
	if len(f.Panels) == 4 || len(f.Panels) == 7 { // Three columns would leave one panel on a line.
		f.Columns = (len(f.Panels) + 1) / 2
	}
	return f
}

// scatter draws an even sample of the rows.
func scatter(rows []boundary.Row) plot.Plotter {
	shown := min(len(rows), 1200)
	row := func(i int) boundary.Row { return rows[int64(i)*int64(len(rows)-1)/int64(max(shown-1, 1))] }
	dots := &plotter.Scatter{GlyphStyleFunc: func(i int) draw.GlyphStyle {
		style := draw.GlyphStyle{Color: color.Gray{Y: 170}, Radius: 0.9, Shape: draw.CircleGlyph{}}
		if row(i).Positive {
			style.Color = color.Black
		}
		return style
	}}
	for i := range shown {
		dots.XYs = append(dots.XYs, plotter.XY{X: row(i).Score, Y: row(i).Uncertainty})
	}
	return dots
}

// A box may have infinite sides.
type box struct{ left, right, bottom, top float64 }

// area is a union of boxes that do not overlap.
type area []box

func selectedArea(b boundary.Binning, rule boundary.Rule) (a area) {
	inf := math.Inf(1)
	if rule.Method == boundary.ST {
		return area{{rule.Threshold, inf, -inf, inf}}
	}
	for level, height := range rule.Heights {
		if b.Scheme != boundary.ScoreUnc {
			edges := b.UncertaintyEdges(0)
			a = append(a, box{leastScore(b, rule, level), inf, edges.Lower(level), edges.Lower(level + 1)})
			continue
		}
		for bin := b.Bins - height; bin < b.Bins; bin++ {
			scores, edges := b.ScoreEdges(level), b.UncertaintyEdges(bin)
			a = append(a, box{scores.Lower(bin), scores.Lower(bin + 1), edges.Lower(level), edges.Lower(level + 1)})
		}
	}
	return a
}

// Plot fills the boxes as one path, so that no seam shows between them.
func (a area) Plot(c draw.Canvas, p *plot.Plot) {
	toX, toY := p.Transforms(&c)
	corner := func(x, y float64) vg.Point {
		return vg.Point{X: toX(min(max(x, p.X.Min), p.X.Max)), Y: toY(min(max(y, p.Y.Min), p.Y.Max))}
	}
	var path vg.Path
	for _, b := range a {
		if r := (vg.Rectangle{Min: corner(b.left, b.bottom), Max: corner(b.right, b.top)}); r.Size().X > 0 && r.Size().Y > 0 {
			path = append(path, r.Path()...)
		}
	}
	if path != nil {
		c.SetColor(color.NRGBA{R: 86, G: 180, B: 233, A: 110})
		c.Fill(path)
	}
}

func sweepPanels(m boundary.Model, sweep []boundary.Assessment) []chart.Panel {
	recall := chart.Panel{Title: "recall in sample", XLabel: "score bins", YLabel: "recall", LogX: true}
	precision := chart.Panel{Title: "held-out precision", XLabel: "score bins", YLabel: "precision", LogX: true}
	heldOut := sweep[len(sweep)-1].HeldOut.All.Count > 0
	for _, rule := range m.Rules {
		curve := func(name string, style chart.Style, pick func(boundary.Assessment) boundary.Evaluation, y func(t, all boundary.Tally) float64) chart.Series {
			s := chart.Series{Name: name, Style: style, Color: slices.Index(boundary.Methods(), rule.Method)}
			for _, a := range sweep {
				if t, ok := pick(a).Selected[rule.Method]; ok {
					s.X, s.Y = append(s.X, float64(a.Binning.Bins)), append(s.Y, y(t, pick(a).All))
				}
			}
			return s
		}
		recall.Series = append(recall.Series,
			curve(string(rule.Method), chart.LinePoints, inSample, boundary.Tally.Recall),
			curve("", chart.Dashed, unseen, boundary.Tally.Recall))
		precision.Series = append(precision.Series,
			curve("", chart.LinePoints, unseen, func(t, _ boundary.Tally) float64 { return t.Precision() }))
	}
	if !heldOut {
		return []chart.Panel{recall}
	}
	recall.Title += ", and held out (dashed)"
	bound := float64(m.Bound.Num) / float64(m.Bound.Den)
	precision.Series = append(precision.Series, chart.Series{
		Name: "the bound", Style: chart.Dashed, Color: chart.Black, X: []float64{1, float64(m.Binning.Bins)}, Y: []float64{bound, bound},
	})
	return []chart.Panel{recall, precision}
}

func inSample(a boundary.Assessment) boundary.Evaluation { return a.InSample }
func unseen(a boundary.Assessment) boundary.Evaluation   { return a.HeldOut }
