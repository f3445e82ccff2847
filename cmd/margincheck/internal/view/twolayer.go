package view

import (
	"fmt"
	"math"
	"slices"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/chart"
	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/stats"
	"github.com/margincheck/margincheck/internal/twolayer"
	"github.com/margincheck/margincheck/internal/twolayer/study"
)

// TwoLayer shows a study of trained networks.
func TwoLayer(o study.Options, s study.Study) *Result {
	r := &Result{Figure: func() (chart.Figure, error) { return twoLayerFigure(o, s) }}
	r.Heading = fmt.Sprintf("%s of %s at d = %d, after %s at η = %g", Plural(o.Runs, "network"),
		Plural(o.Units(), string(o.Activation)+" unit"), o.D, Plural(o.Steps, "logistic step"), o.Eta)
	for _, at := range s.Rows {
		row := r.Rows.Row()
		add := func(name string, m stats.Moments) {
			row.Add(name, withSpread(m))
			row.Data(name+"_sd", m.SD())
		}
		row.Add("delta", report.Number(at.Delta))
		add("myopic_cost", at.MyopicCost)
		add("threshold_cost", at.ThresholdCost)
		add("overlap", at.Overlap)
		add("query_rate", at.QueryRate)
	}
	if s.ErrorRate.N() > 1 {
		r.Rows.Title = "Mean ± the standard deviation of one network:"
	}
	r.Set("error", s.ErrorRate.Mean())
	r.Set("error_sd", s.ErrorRate.SD())
	r.Notes = []string{fmt.Sprintf("The test error is %s. Costs are per sample, and threshold_cost is that of the "+
		"best threshold on the size of the output f. The overlap compares the myopic policy with the threshold that "+
		"has the same query rate: of the samples that either queries, it is the share that both query. "+
		"It is missing where nothing is queried, or no threshold has that rate.", withSpread(s.ErrorRate))}
	return r
}

// CanDrawTwoLayer reports a study that has no figure.
func CanDrawTwoLayer(o study.Options) error {
	const mostPanels = 12
	if o.Units() < 2 || len(o.Deltas) > mostPanels {
		return fail.Invalid("the figure needs at least 2 units, for a plane, and at most %d prices", mostPanels)
	}
	return nil
}

func withSpread(m stats.Moments) report.Value {
	if !(m.SD() > 1e-12*m.Mean()) { // One network, or no spread but rounding.
		return report.Digits(m.Mean(), 3)
	}
	shown := fmt.Sprintf("%s ± %s", report.Noisy(m.Mean(), m.SD()), report.Digits(m.SD(), 1))
	return report.Number(m.Mean()).Shown(shown)
}

// twoLayerFigure draws both regions of the first network in the plane of h₁ and h₂, with
// a panel for each price. It needs two units, and holds any others at 0.
func twoLayerFigure(o study.Options, s study.Study) (chart.Figure, error) {
	if err := CanDrawTwoLayer(o); err != nil {
		return chart.Figure{}, err
	}
	p := s.First.Posterior
	figure := chart.Figure{Title: "Where each policy buys a label, for one trained network"}
	if p.Units() > 2 {
		figure.Title += " (the other preactivations are 0)"
	}
	outline := ellipse(p)
	right, top := 1.15*slices.Max(outline.X), 1.15*slices.Max(outline.Y)
	corners := []float64{-top, top} // An area between equal bounds draws nothing, and only stretches the axes.
	frame := chart.Series{X: []float64{-right, right}, Low: corners, High: corners, Style: chart.Area}
	h := make([]float64, p.Units())
	at := func(x, y float64) []float64 {
		h[0], h[1] = x, y
		return h
	}
	for i, c := range s.First.Comparisons {
		delta := s.Rows[i].Delta
		myopic := chart.Series{Name: "myopic policy: P(mistake | h) > Δ", Color: 0}
		myopic.Boxes = region(right, top, func(x, y float64) bool { return p.Mistake(at(x, y)) > delta })
		threshold := chart.Series{Name: "threshold on |f|, at the same query rate", Color: 1}
		threshold.Boxes = region(right, top, func(x, y float64) bool {
			return math.Abs(p.Output(at(x, y))) < c.Threshold
		})
		panel := chart.Panel{
			Title: fmt.Sprintf("Δ = %g", delta), XLabel: "h₁", YLabel: "h₂",
			Series: []chart.Series{frame, myopic, threshold, outline},
		}
		if !math.IsNaN(c.Overlap) {
			panel.Title += fmt.Sprintf(": overlap %.2f", c.Overlap)
		}
		figure.Panels = append(figure.Panels, panel)
	}
	return figure, nil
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
	_, gram := p.Overlaps()
	width := math.Sqrt(gram[0][0])
	shear := gram[0][1] / width
	height := math.Sqrt(gram[1][1] - shear*shear)
	for i := range corners + 1 {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / corners)
		outline.Add(radius*width*cos, radius*(shear*cos+height*sin))
	}
	return outline
}
