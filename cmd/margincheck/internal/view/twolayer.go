package view

import (
	"fmt"
	"math"
	"slices"

	"github.com/margincheck/margincheck/internal/twolayer/study"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/chart"
	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
	"github.com/margincheck/margincheck/internal/num/stats"
	"github.com/margincheck/margincheck/internal/twolayer"
)

// TwoLayer shows the study of networks with this activation.
func TwoLayer(o study.Options, activation string, s study.Study) *Result {
	names := []string{"myopic_cost", "threshold_cost", "overlap", "query_rate"}
	full, view := report.Table{Columns: []string{"delta"}}, report.Table{Columns: append([]string{"delta"}, names...)}
	for _, name := range names {
		full.Columns = append(full.Columns, name, name+"_sd")
	}
	for _, row := range s.Rows {
		exact, shown := []report.Value{report.Number(row.Delta)}, []report.Value{report.Number(row.Delta)}
		for _, m := range []stats.Moments{row.MyopicCost, row.ThresholdCost, row.Overlap, row.QueryRate} {
			exact, shown = append(exact, report.Number(m.Mean()), report.Number(m.SD())), append(shown, withSpread(m))
		}
		full.Add(exact...)
		view.Add(shown...)
	}
	if s.ErrorRate.N() > 1 {
		view.Title = "Mean ± the standard deviation of one network:"
	}
	r := report.Report{
		Heading: fmt.Sprintf("%s of %s at d = %d, after %s at η = %g",
			Plural(o.Runs, "network"), Plural(len(o.Readout), activation+" unit"), o.D, Plural(o.Steps, "logistic step"), o.Eta),
		Rows: full, View: []report.Table{view},
		Extra: []report.Field{
			{Name: "error", Value: report.Number(s.ErrorRate.Mean())},
			{Name: "error_sd", Value: report.Number(s.ErrorRate.SD())},
		},
		Notes: []string{fmt.Sprintf("The error is %s. Costs are per sample, and threshold_cost is that of the best "+
			"threshold on |f|. The overlap is the intersection over union of the myopic region and the threshold "+
			"region with the same query rate.", withSpread(s.ErrorRate))},
	}
	return &Result{Report: r, Warnings: s.Warnings, Figure: func() (chart.Figure, error) { return twoLayerFigure(s), nil }}
}

func withSpread(m stats.Moments) report.Value {
	if !(m.SD() > 1e-12*m.Mean()) { // One network, or no spread but rounding.
		return report.Digits(m.Mean(), 3)
	}
	return report.Number(m.Mean()).Shown(fmt.Sprintf("%s ± %s", report.Noisy(m.Mean(), m.SD()), report.Digits(m.SD(), 1)))
}

// twoLayerFigure draws both regions of the first network in the plane of h₁ and h₂, with
// a panel for each price. It needs two units, and holds any others at 0.
func twoLayerFigure(s study.Study) chart.Figure {
	p := s.First.Posterior
	figure := chart.Figure{Title: "Where each rule buys a label, for one trained network"}
	if p.Units() > 2 {
		figure.Title += " (the other preactivations are 0)"
	}
	outline := ellipse(p)
	right, top := 1.15*slices.Max(outline.X), 1.15*slices.Max(outline.Y)
	frame := chart.Series{X: []float64{-right, right}, Low: []float64{-top, top}, High: []float64{-top, top}, Style: chart.Area} // It has no area, and only stretches the axes.
	h := make([]float64, p.Units())
	at := func(x, y float64) []float64 {
		h[0], h[1] = x, y
		return h
	}
	for i, c := range s.First.Comparisons {
		delta := s.Rows[i].Delta
		myopic := chart.Series{Name: "myopic rule: P(mistake | h) > Δ", Color: 0}
		myopic.Boxes = region(right, top, func(x, y float64) bool { return p.Mistake(at(x, y)) > delta })
		threshold := chart.Series{Name: "threshold on |f|, at the same query rate", Color: 1}
		threshold.Boxes = region(right, top, func(x, y float64) bool { return math.Abs(p.Output(at(x, y))) < c.Threshold })
		panel := chart.Panel{
			Title: fmt.Sprintf("Δ = %g", delta), XLabel: "h₁", YLabel: "h₂",
			Series: []chart.Series{frame, myopic, threshold, outline},
		}
		if c.QueryRate > 0 {
			panel.Title += fmt.Sprintf(": overlap %.2f", c.Overlap)
		}
		figure.Panels = append(figure.Panels, panel)
	}
	return figure
}

// region covers the points inside with columns of cells, from (−right, −top) to (right, top).
func region(right, top float64, inside func(x, y float64) bool) (boxes []chart.Box) {
	const cells = 400 // about the pixels of a panel
	edge := func(i int, end float64) float64 { return end * (2*float64(i)/cells - 1) }
	for i := range cells {
		for j := range cells {
			cell := chart.Box{Left: edge(i, right), Right: edge(i+1, right), Bottom: edge(j, top), Top: edge(j+1, top)}
			switch last := len(boxes) - 1; {
			case !inside((cell.Left+cell.Right)/2, (cell.Bottom+cell.Top)/2):
			case last >= 0 && boxes[last].Left == cell.Left && boxes[last].Top == cell.Bottom:
				boxes[last].Top = cell.Top
			default:
				boxes = append(boxes, cell)
			}
		}
	}
	return boxes
}

// ellipse returns the contour that holds 95% of the pairs (h₁, h₂).
func ellipse(p *twolayer.Posterior) chart.Series {
	const corners = 120
	radius := math.Sqrt(-2 * math.Log(0.05))
	outline := reference(chart.Series{Name: "95% of the samples"})
	h := make([]float64, 2)
	for i := range corners + 1 {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / corners)
		p.Colour(h, []float64{radius * cos, radius * sin})
		outline.Add(h[0], h[1])
	}
	return outline
}
