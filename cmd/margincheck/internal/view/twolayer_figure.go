package view

import (
	"fmt"
	"math"
	"slices"

	"github.com/margincheck/margincheck/internal/twolayer/study"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/chart"
	"github.com/margincheck/margincheck/internal/twolayer"
)

// TwoLayerFigure draws both regions of the first network in the plane of h₁ and h₂, with
// a panel for each price. It needs two units, and holds any others at 0.
func TwoLayerFigure(s study.Study) chart.Figure {
	p := s.First.Posterior
	figure := chart.Figure{Title: "Where each rule buys a label, for one trained network"}
	if p.Units() > 2 {
		figure.Title += " (the other preactivations are 0)"
	}
	outline := ellipse(p)
	view := window{1.15 * slices.Max(outline.X), 1.15 * slices.Max(outline.Y)}
	h := make([]float64, p.Units())
	at := func(x, y float64) []float64 {
		h[0], h[1] = x, y
		return h
	}
	for i, c := range s.First.Comparisons {
		delta := s.Rows[i].Delta
		myopic := view.shade(chart.Series{Name: "myopic rule: P(mistake | h) > Δ", Color: 0},
			func(x, y float64) bool { return p.Mistake(at(x, y)) > delta })
		threshold := view.shade(chart.Series{Name: "threshold on |f|, at the same query rate", Color: 1},
			func(x, y float64) bool { return math.Abs(p.Output(at(x, y))) < c.Threshold })
		panel := chart.Panel{
			Title: fmt.Sprintf("Δ = %g", delta), XLabel: "h₁", YLabel: "h₂",
			Series: slices.Concat(view.corners(), myopic, threshold, []chart.Series{outline}),
		}
		if c.QueryRate > 0 {
			panel.Title += fmt.Sprintf(": overlap %.2f", c.Overlap)
		}
		figure.Panels = append(figure.Panels, panel)
	}
	return figure
}

// ellipse returns the contour that holds 95% of the pairs (h₁, h₂).
func ellipse(p *twolayer.Posterior) chart.Series {
	const corners = 120
	radius := math.Sqrt(-2 * math.Log(0.05))
	outline := chart.Series{Name: "95% of the samples", Style: chart.Dashed, Color: chart.Black}
	h := make([]float64, 2)
	for i := range corners + 1 {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / corners)
		p.Colour(h, []float64{radius * cos, radius * sin})
		outline.X, outline.Y = append(outline.X, h[0]), append(outline.Y, h[1])
	}
	return outline
}
