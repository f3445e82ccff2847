package view

import (
	"fmt"
	"math"
	"slices"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/chart"
	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/internal/num/timegrid"
	"github.com/margincheck/margincheck/internal/study/validation"
	"github.com/margincheck/margincheck/model"
)

// figure draws the policies over the best one: what they select, their limits, and their growth.
func (l league) figure(title string) chart.Figure {
	figure := chart.Figure{Title: title, Panels: []chart.Panel{l.thresholdPanel(), l.pathPanel(l.growing(), l.Regret)}}
	for _, q := range []model.Quantity{model.Error, model.Queries, model.Mistakes} {
		figure.Panels = append(figure.Panels, l.pathPanel(q.String(), func(at model.Point) float64 { return at.Get(q) }))
	}
	if last := l.Last(); l.lone() && !last.HasMemory() {
		figure.Panels[len(figure.Panels)-1] = selection(last)
	}
	if late := l.latePanel(); late.Series != nil {
		figure.Panels = append(figure.Panels, late)
	}
	return figure
}

// series starts the curve of a result. Runs at a finite d are drawn as points.
func (l league) series(index int) chart.Series {
	s := chart.Series{Name: l.name(index), Color: index}
	if r := l.Results[index]; r.HasMemory() {
		samples := r.Studies[0].Extrapolation.Limits[0].Samples
		s.Name, s.Style = fmt.Sprintf("%s, mean at d = %d", s.Name, samples[len(samples)-1].D), chart.Points
	}
	return s
}

func (l league) timePanel() chart.Panel {
	return chart.Panel{XLabel: "t", LogX: timegrid.Logarithmic(l.Task.Horizon)}
}

func (l league) pathPanel(title string, value func(model.Point) float64) chart.Panel {
	panel := l.timePanel()
	panel.Title = title
	add := func(s chart.Series, path []model.Point) {
		for _, at := range path {
			s.Add(at.T, value(at))
		}
		panel.Series = append(panel.Series, s)
	}
	for i, r := range l.Results {
		add(l.series(i), r.Path)
	}
	if l.Ranking.BestPath != nil {
		add(reference(chart.Series{Name: l.Ranking.BestName()}), l.Ranking.BestPath)
	}
	return panel
}

// thresholdPanel draws the margins between which each policy queries, in standard deviations.
func (l league) thresholdPanel() chart.Panel {
	const top = 4 // Hardly a margin lies beyond.
	panel := l.timePanel()
	panel.Title, panel.YLabel = "thresholds", "threshold |ω|/√𝑞"
	add := func(outer chart.Series, policy model.Policy, path []model.Point) {
		inner := outer
		for _, at := range path {
			lo, hi := queriedBand(policy, at.State())
			root := math.Sqrt(at.Norm2)
			if outer.Add(at.T, min(hi/root, top)); lo > 0 {
				inner.Add(at.T, min(lo/root, top))
			}
		}
		if panel.Series = append(panel.Series, outer); len(inner.X) > 1 {
			panel.Series = append(panel.Series, inner)
		}
	}
	for i, r := range l.Results {
		if !r.HasMemory() {
			add(l.series(i), r.Problem.Policy, r.Path)
		}
	}
	if l.Ranking.BestPath != nil {
		add(reference(chart.Series{Name: l.Ranking.BestName()}), l.Ranking.Best.Policy, l.Ranking.BestPath)
	}
	return panel
}

// queriedBand returns the least and the greatest |ω| at which a policy's probability
// is at least half its largest. Both are 0 if it queries nothing, and hi may be +Inf.
func queriedBand(policy model.Policy, s model.State) (lo, hi float64) {
	const nearest, farthest, growth = 1e-12, 12, 1.2
	root := math.Sqrt(s.Norm2)
	var sizes []float64
	for u := nearest; u < farthest; u *= growth {
		sizes = append(sizes, u*root)
	}
	if edged, ok := policy.(model.Edged); ok {
		for _, edge := range edged.Edges(nil, s) {
			if size := math.Abs(edge); nearest*root < size && size < farthest*root {
				sizes = append(sizes, size*(1-1e-9), size*(1+1e-9))
			}
		}
	}
	slices.Sort(sizes)
	prob := func(size float64) float64 { return max(policy.Prob(s, size), policy.Prob(s, -size)) }
	half := 0.0
	for _, size := range sizes {
		half = max(half, prob(size)/2)
	}
	if !(half > 0) {
		return 0, 0
	}
	// edge returns where the probability first reaches half, or else the given end if it starts there.
	edge := func(end float64) float64 {
		i := slices.IndexFunc(sizes, func(size float64) bool { return prob(size) >= half })
		if i <= 0 {
			return end
		}
		size, _ := numeric.Root(func(size float64) float64 { return prob(size) - half }, sizes[i-1], sizes[i], 1e-10*sizes[i]) // They bracket it.
		return size
	}
	lo = edge(0)
	slices.Reverse(sizes)
	return lo, edge(math.Inf(1))
}

func (l league) latePanel() chart.Panel {
	panel := chart.Panel{Title: "large times", XLabel: "t", YLabel: "total " + l.growing(), LogX: true}
	for i, r := range l.Results {
		s := l.series(i)
		for k, at := range r.Late.Points {
			s.Add(at.T, r.Late.Regret[k])
		}
		if n := len(s.Y); n > 0 {
			panel.Series, panel.LogY = append(panel.Series, s), panel.LogY || s.Y[0] > 0 && s.Y[n-1] > 1e3*s.Y[0]
		}
	}
	return panel
}

// selection draws the chance of a query against the margin, early, midway and at the horizon.
func selection(r validation.Result) chart.Panel {
	const points, width = 300, 3
	panel := chart.Panel{Title: "selection", XLabel: "margin ω/√𝑞", YLabel: "probability of a query"}
	for i, share := range []float64{0.1, 0.4, 1} {
		at := r.Path[slices.IndexFunc(r.Path, func(p model.Point) bool { return p.T >= share*r.Final.T })]
		state, root := at.State(), math.Sqrt(at.Norm2)
		s := chart.Series{Name: fmt.Sprintf("selection at t = %.3g", at.T), Color: i + 1}
		for k := range points {
			u := width * (2*float64(k)/(points-1) - 1)
			s.Add(u, r.Problem.Policy.Prob(state, root*u))
		}
		panel.Series = append(panel.Series, s)
	}
	return panel
}
