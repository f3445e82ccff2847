package view

import (
	"math"
	"slices"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/chart"
	"github.com/margincheck/margincheck/internal/boundary"
)

// boundaryFigure draws what each rule selects over some of the rows and then, given a
// sweep, recall and held-out precision against the number of bins.
func boundaryFigure(heading string, m boundary.Model, rows []boundary.Row, labelled bool,
	sweep []boundary.Assessment) chart.Figure {
	f := chart.Figure{Title: heading}
	dots := scatter(rows)
	dots[0].Name = "a row"
	if labelled {
		dots[0].Name, dots[1].Name = "negative row", "positive row"
	}
	for _, rule := range m.Rules {
		f.Panels = append(f.Panels, chart.Panel{
			Title: string(rule.Method), XLabel: "score", YLabel: "uncertainty",
			Series: append([]chart.Series{{Name: "selected", Boxes: selectedArea(m.Binning, rule)}}, dots...),
		})
	}
	if len(sweep) > 0 {
		f.Panels = append(f.Panels, binsPanels(m, sweep)...)
	}
	if len(f.Panels) == 4 || len(f.Panels) == 7 { // Three columns would leave one panel on a line.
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
		s.Add(row.Score, row.Uncertainty)
	}
	return dots
}

func selectedArea(b boundary.Binning, rule boundary.Rule) (a []chart.Box) {
	inf := math.Inf(1)
	if rule.Method == boundary.ST {
		return []chart.Box{{Left: rule.Threshold, Right: inf, Bottom: -inf, Top: inf}}
	}
	for level, height := range rule.Heights {
		add := func(left, right float64, edges boundary.Edges) {
			a = append(a, chart.Box{Left: left, Right: right, Bottom: edges.Lower(level), Top: edges.Lower(level + 1)})
		}
		if b.Scheme != boundary.ScoreUnc {
			add(b.LeastScore(rule, level), inf, b.UncertaintyEdges(0))
			continue
		}
		for bin := b.Bins - height; bin < b.Bins; bin++ {
			add(b.ScoreEdges(level).Lower(bin), b.ScoreEdges(level).Lower(bin+1), b.UncertaintyEdges(bin))
		}
	}
	return a
}

func binsPanels(m boundary.Model, sweep []boundary.Assessment) []chart.Panel {
	recall := chart.Panel{Title: "recall in sample", XLabel: "score bins", YLabel: "recall", LogX: true}
	precision := chart.Panel{Title: "held-out precision", XLabel: "score bins", YLabel: "precision", LogX: true}
	heldOut := sweep[len(sweep)-1].HeldOut.All.Count > 0
	for _, rule := range m.Rules {
		color := slices.Index(boundary.Methods(), rule.Method)
		fitted := chart.Series{Name: string(rule.Method), Style: chart.LinePoints, Color: color}
		unseen := chart.Series{Style: chart.Dashed, Color: color}
		precise := chart.Series{Style: chart.LinePoints, Color: color}
		for _, a := range sweep {
			bins := float64(a.Binning.Bins)
			if t, ok := a.InSample.Selected[rule.Method]; ok {
				fitted.Add(bins, t.Recall(a.InSample.All))
			}
			if t, ok := a.HeldOut.Selected[rule.Method]; ok {
				unseen.Add(bins, t.Recall(a.HeldOut.All))
				precise.Add(bins, t.Precision())
			}
		}
		recall.Series, precision.Series = append(recall.Series, fitted, unseen), append(precision.Series, precise)
	}
	if !heldOut {
		return []chart.Panel{recall}
	}
	recall.Title += ", and held out (dashed)"
	bound := float64(m.Bound.Num) / float64(m.Bound.Den)
	level := chart.Series{Name: "the bound", X: []float64{1, float64(m.Binning.Bins)}, Y: []float64{bound, bound}}
	precision.Series = append(precision.Series, reference(level))
	return []chart.Panel{recall, precision}
}
