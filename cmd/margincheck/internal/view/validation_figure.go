package view

import (
	"fmt"
	"math"
	"slices"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/chart"
	"github.com/margincheck/margincheck/internal/num/timegrid"
	"github.com/margincheck/margincheck/internal/study/validation"
	"github.com/margincheck/margincheck/model"
)

// figure draws the policies over the best one: what they select, their limits, and their growth.
func (l league) figure(title string) chart.Figure {
	quantity := func(q model.Quantity) chart.Panel {
		return l.pathPanel(q.String(), func(at validation.Step) float64 { return at.Get(q) })
	}
	panels := []chart.Panel{
		l.thresholdPanel(), l.pathPanel(l.Growing(), func(at validation.Step) float64 { return at.Regret }),
		quantity(model.Error), quantity(model.Queries), quantity(model.Mistakes),
	}
	if policy := l.Policies[0]; l.single() && policy.HasThresholds() {
		panels[len(panels)-1] = selection(policy)
	}
	panels = slices.Concat(panels, []chart.Panel{l.latePanel(), l.gapPanel()}, l.memoryPanels())
	panels = slices.DeleteFunc(panels, func(p chart.Panel) bool { return p.Series == nil })
	return chart.Figure{Title: title, Panels: panels, Columns: min((len(panels)+1)/2, 4)}
}

// curves yields an empty curve for each policy, and for the best rival.
func (l league) curves(yield func(chart.Series, *validation.Result) bool) {
	for i, r := range l.Policies {
		s := chart.Series{Name: l.name(r), Color: i}
		if r.Extrapolated() {
			s.Name += fmt.Sprintf(", mean at d = %d", r.PathD)
		}
		if !yield(s, r) {
			return
		}
	}
	if l.Best != nil && l.Best.Rival() {
		yield(reference(chart.Series{Name: l.BestName()}), l.Best)
	}
}

func (l league) timePanel(title string) chart.Panel {
	return chart.Panel{Title: title, XLabel: "t", LogX: timegrid.Logarithmic(l.Task.Horizon)}
}

func (l league) pathPanel(title string, value func(validation.Step) float64) chart.Panel {
	panel := l.timePanel(title)
	for s, r := range l.curves {
		for _, at := range r.Path {
			s.Add(at.T, value(at))
		}
		panel.Series = append(panel.Series, s)
	}
	return panel
}

// gapPanel separates the curves of good policies, which in the other panels lie on top of each other.
// Gaps differ by decades, so its axis is logarithmic, and a negative gap is drawn dashed.
func (l league) gapPanel() chart.Panel {
	const least = 1e-5 // the accuracy of the optimum
	panel := l.timePanel("gap (dashed where negative)")
	panel.YLabel, panel.LogY = fmt.Sprintf("excess %s, %% of the best at 𝑇", l.Task.Objective), true
	for empty, r := range l.curves {
		if l.Best == nil || r == l.Best {
			continue
		}
		s := empty
		for _, at := range r.Path {
			s.Add(at.T, 100*max(math.Abs(at.Gap), least))
			if negative := at.Gap < -least; negative != (s.Style == chart.Dashed) {
				panel.Series = append(panel.Series, s)
				s = empty
				s.Add(at.T, 100*max(math.Abs(at.Gap), least))
				if negative {
					s.Style = chart.Dashed
				}
			}
		}
		panel.Series = append(panel.Series, s)
	}
	return panel
}

// memoryPanels draws the variables with memory, with one panel for each name.
func (l league) memoryPanels() (panels []chart.Panel) {
	for empty, r := range l.curves {
		for k, variable := range model.Variables(r.Problem.Policy) {
			panel := findPanel(&panels, l.timePanel("variable "+variable.Name))
			s := empty
			for _, at := range r.Path {
				s.Add(at.T, at.Memory[k])
			}
			panel.Series = append(panel.Series, s)
		}
	}
	return panels
}

// thresholdPanel draws the margins between which each policy queries, in standard deviations.
func (l league) thresholdPanel() chart.Panel {
	const top = 4 // Hardly a margin lies beyond.
	panel := l.timePanel("thresholds")
	panel.YLabel = "threshold |ω|/√𝑞"
	for outer, r := range l.curves {
		if !r.HasThresholds() {
			continue
		}
		inner := outer
		for _, at := range r.Path {
			outer.Add(at.T, min(at.Hi/math.Sqrt(at.Norm2), top))
			if at.Lo > 0 {
				inner.Add(at.T, min(at.Lo/math.Sqrt(at.Norm2), top))
			}
		}
		panel.Series = append(panel.Series, outer)
		if len(inner.X) > 1 {
			panel.Series = append(panel.Series, inner)
		}
	}
	return panel
}

func (l league) latePanel() chart.Panel {
	panel := chart.Panel{Title: "large times", XLabel: "t", YLabel: "total " + l.Growing(), LogX: true}
	for s, r := range l.curves {
		for k, at := range r.Late.Points {
			s.Add(at.T, r.Late.Regret[k])
		}
		if n := len(s.Y); n > 0 {
			panel.Series = append(panel.Series, s)
			panel.LogY = panel.LogY || s.Y[0] > 0 && s.Y[n-1] > 1e3*s.Y[0]
		}
	}
	return panel
}

// selection draws the chance of a query against the margin, early, midway and at the horizon.
func selection(r *validation.Result) chart.Panel {
	const points, width = 300, 3
	panel := chart.Panel{Title: "selection", XLabel: "margin ω/√𝑞", YLabel: "probability of a query"}
	for i, share := range []float64{0.1, 0.4, 1} {
		at := r.Path[slices.IndexFunc(r.Path, func(p validation.Step) bool { return p.T >= share*r.Final.T })]
		root := math.Sqrt(at.Norm2)
		s := chart.Series{Name: fmt.Sprintf("selection at t = %.3g", at.T), Color: i + 1}
		for k := range points {
			u := width * (2*float64(k)/(points-1) - 1)
			s.Add(u, at.Prob(r.Problem.Policy, root*u))
		}
		panel.Series = append(panel.Series, s)
	}
	return panel
}
