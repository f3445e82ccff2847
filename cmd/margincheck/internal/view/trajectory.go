package view

import (
	"fmt"
	"math"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/chart"
	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
	"github.com/margincheck/margincheck/internal/num/timegrid"
	"github.com/margincheck/margincheck/internal/study/laws"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory"
)

// Limit shows the ODE. The figure draws smooth, which has more times.
func Limit(p Problem, times []float64, limit theory.Trajectory, smooth []model.Point) *Result {
	last := limit.Points[len(limit.Points)-1]
	table := func(points []model.Point) report.Table {
		return quantityTable("", times, func(i int, q model.Quantity) report.Value { return report.Number(points[i].Get(q)) })
	}
	r := &Result{Warnings: append(limit.Warnings, divergence(p, last)...)}
	r.Heading, r.Rows = "The limit d → ∞: "+p.String(), table(limit.Points)
	r.Extra = []report.Field{{Name: "error_estimates", Value: table(limit.Errors).Objects()}}
	if p.Noise != (model.Noise{}) {
		r.Rows.Title = regretNote(r, p)
		addColumn(&r.Rows, "regret", func(i int) report.Value { return report.Number(limit.Regret[i]) })
	}
	if limit.Units != nil {
		addUnits(r, limit)
	}
	r.Figure = func() (chart.Figure, error) {
		return trajectoryFigure(r.Heading, last.T, func(q model.Quantity) []chart.Series { return []chart.Series{curve("", smooth, q)} }), nil
	}
	return r
}

// regretNote adds the Bayes rate to a result, and returns the sentence that defines the regret.
func regretNote(r *Result, p Problem) string {
	rate := theory.BayesRate(p.Delta, p.Noise)
	r.Extra = append(r.Extra, report.Field{Name: "bayes_rate", Value: report.Number(rate)})
	return fmt.Sprintf("The regret is the cost less %.6g t, the least that any policy pays under this noise.", rate)
}

func regret(p Problem, at model.Point) float64 {
	return at.Cost - theory.BayesRate(p.Delta, p.Noise)*at.T
}

func addColumn(table *report.Table, name string, cell func(row int) report.Value) {
	table.Columns = append(table.Columns, name)
	for i := range table.Rows {
		table.Rows[i] = append(table.Rows[i], cell(i))
	}
}

func divergence(p Problem, last model.Point) []string {
	if !laws.Diverging(p.Problem, last) {
		return nil
	}
	return []string{fmt.Sprintf("q is diverging: it has grown to %.3g, as it does for Adatron with η > 2", last.Norm2)}
}

// quantityTable has a row for each time, and a column for each quantity.
func quantityTable(title string, times []float64, cell func(i int, q model.Quantity) report.Value) report.Table {
	table := report.Table{Title: title, Columns: []string{"t"}}
	for _, q := range model.Quantities() {
		table.Columns = append(table.Columns, q.String())
	}
	for i, t := range times {
		row := []report.Value{report.Number(t)}
		for _, q := range model.Quantities() {
			row = append(row, cell(i, q))
		}
		table.Add(row...)
	}
	return table
}

// trajectoryFigure has a panel for each quantity.
func trajectoryFigure(title string, horizon float64, series func(q model.Quantity) []chart.Series) chart.Figure {
	figure := chart.Figure{Title: title}
	for _, q := range model.Quantities() {
		panel := chart.Panel{XLabel: "t", YLabel: q.String(), LogX: timegrid.Logarithmic(horizon), Series: series(q)}
		if q == model.Overlap && math.IsNaN(panel.Series[0].Y[0]) { // A mixture has no m.
			continue
		}
		// Over many decades a power law needs a log scale, and a logarithm a linear one.
		if y := panel.Series[0].Y; panel.LogX {
			middle, last := y[len(y)/2], y[len(y)-1]
			panel.LogY = q == model.Error || middle > 0 && last > 5*middle
		}
		if panel.LogY && q == model.Mistakes {
			hideFirstMistakes(panel.Series)
		}
		figure.Panels = append(figure.Panels, panel)
	}
	return figure
}

// hideFirstMistakes keeps a count that starts as exp(−1/t²) from filling a logarithmic axis.
func hideFirstMistakes(series []chart.Series) {
	y := series[0].Y
	least := min(1e-3, y[len(y)/2])
	for _, s := range series {
		for i := range s.Y {
			if s.Y[i] < least {
				s.X[i] = math.NaN()
			}
		}
	}
}
