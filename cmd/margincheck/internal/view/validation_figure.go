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

// validationFigure draws the policy's limit beside the best one's, what it selects, and the growth of its cost.
func validationFigure(title string, v validation.Result) chart.Figure {
	figure := chart.Figure{Title: title}
	logarithmic := timegrid.Logarithmic(v.Task.Horizon)
	for _, q := range []model.Quantity{model.Cost, model.Error, model.Queries, model.Mistakes} {
		best := reference(curve(v.Ranking.BestName(), v.Ranking.BestPath, q))
		figure.Panels = append(figure.Panels, chart.Panel{
			Title: q.String(), XLabel: "t", LogX: logarithmic, Series: []chart.Series{curve(ownName, v.Path, q), best},
		})
	}
	figure.Panels = append(figure.Panels, selection(v))
	if n := len(v.LatePath); n > 0 {
		figure.Panels = append(figure.Panels, chart.Panel{
			Title: "cost at large times: " + string(v.Growth.Kind), XLabel: "t",
			LogX: true, LogY: v.LatePath[n-1].Cost > 1e3*v.LatePath[0].Cost && v.LatePath[0].Cost > 0,
			Series: []chart.Series{curve(ownName, v.LatePath, model.Cost)},
		})
	}
	return figure
}

// selection draws the chance of a query against the margin, early, midway and at the horizon.
func selection(v validation.Result) chart.Panel {
	const points, width = 300, 3
	panel := chart.Panel{Title: "probability of a query", XLabel: "margin/√q"}
	for i, share := range []float64{0.1, 0.4, 1} {
		at := v.Path[slices.IndexFunc(v.Path, func(p model.Point) bool { return p.T >= share*v.Task.Horizon })]
		state, root := at.State(), math.Sqrt(at.Norm2)
		s := chart.Series{Name: fmt.Sprintf("selection at t = %.3g", at.T), Color: i + 1}
		for k := range points {
			u := width * (2*float64(k)/(points-1) - 1)
			s.Add(u, v.Task.Problem.Policy.Prob(state, root*u))
		}
		panel.Series = append(panel.Series, s)
	}
	return panel
}
