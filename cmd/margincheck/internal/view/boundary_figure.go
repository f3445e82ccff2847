package view

import (
	"math"
	"slices"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/chart"
	"github.com/margincheck/margincheck/internal/boundary"
)

// BoundaryFigure draws what each rule selects over some of the rows and then, given a
// sweep, recall and held-out precision against the number of bins.
func BoundaryFigure(heading string, m boundary.Model, rows []boundary.Row, labelled bool, sweep []boundary.Assessment) chart.Figure {
	f := chart.Figure{Title: heading + ". Shaded areas are selected."}
	if labelled {
		f.Title += " Black dots are positive, grey ones negative."
	}
	dots := scatter(rows)
	for _, rule := range m.Rules {
		f.Panels = append(f.Panels, chart.Panel{
			Title: string(rule.Method), XLabel: "score", YLabel: "uncertainty",
			Shaded: selectedArea(m.Binning, rule), Series: dots,
		})
	}
	if len(sweep) > 0 {
		f.Panels = append(f.Panels, sweepPanels(m, sweep)...)
	}
	if len(f.Panels) == 4 || len(f.Panels) == 7 { // Three boundaryColumns would leave one panel on a line.
		f.Columns = (len(f.Panels) + 1) / 2
	}
	return f
}

// scatter draws an even sample of the rows.
func scatter(rows []boundary.Row) []chart.Series {
	dots := []chart.Series{{Style: chart.Specks, Color: chart.Grey}, {Style: chart.Specks, Color: chart.Black}}
	shown := int64(min(len(rows), 1200))
	for i := range shown {
		row, s := rows[i*int64(len(rows)-1)/max(shown-1, 1)], &dots[0]
		if row.Positive {
			s = &dots[1]
		}
		s.X, s.Y = append(s.X, row.Score), append(s.Y, row.Uncertainty)
	}
	return dots
}

func selectedArea(b boundary.Binning, rule boundary.Rule) (a []chart.Box) {
	inf := math.Inf(1)
	if rule.Method == boundary.ST {
		return []chart.Box{{Left: rule.Threshold, Right: inf, Bottom: -inf, Top: inf}}
	}
	for level, height := range rule.Heights {
		if b.Scheme != boundary.ScoreUnc {
			edges := b.UncertaintyEdges(0)
			a = append(a, chart.Box{Left: leastScore(b, rule, level), Right: inf, Bottom: edges.Lower(level), Top: edges.Lower(level + 1)})
			continue
		}
		for bin := b.Bins - height; bin < b.Bins; bin++ {
			scores, edges := b.ScoreEdges(level), b.UncertaintyEdges(bin)
			a = append(a, chart.Box{Left: scores.Lower(bin), Right: scores.Lower(bin + 1), Bottom: edges.Lower(level), Top: edges.Lower(level + 1)})
		}
	}
	return a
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
