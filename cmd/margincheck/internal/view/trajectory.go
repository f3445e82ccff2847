package view

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/chart"
	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
	"github.com/margincheck/margincheck/internal/num/timegrid"
	"github.com/margincheck/margincheck/internal/study/laws"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory"
)

// Solution is the ODE at some times, with the prediction for one dimension if that was asked for.
type Solution struct {
	Limit theory.Trajectory
	D     int // or 0
	AtD   theory.Prediction
}

// Limit tabulates a solution. The figure draws smooth, which has more times.
func Limit(p Problem, s, smooth Solution) *Result {
	last := s.Limit.Points[len(s.Limit.Points)-1]
	r := &Result{Warnings: slices.Concat(s.Limit.Warnings, s.AtD.Warnings, divergence(p, last))}
	r.Heading = "The limit d → ∞: " + p.String()
	r.Set("error_estimates", p.pointTable("", s.Limit.Errors, 6))
	r.Rows = p.pointTable("", s.Limit.Points, 6)
	if p.Noise != (model.Noise{}) {
		r.Rows.Title = regretNote(r, p)
		addColumn(&r.Rows, "regret", func(i int) report.Value { return report.Number(s.Limit.Regret[i]) })
	}
	if i := slices.Index(s.Limit.Slid, true); i >= 0 {
		r.Notes = append(r.Notes, fmt.Sprintf("By t = %g the policy has begun to turn itself on and off every few "+
			"steps, as it does when a running budget binds. The limit averages over the two.", s.Limit.Points[i].T))
	}
	if s.Limit.Units != nil {
		addUnits(r, s.Limit)
	}
	if s.D > 0 {
		r.Heading = fmt.Sprintf("The theory at d = %d: %v", s.D, p)
		r.Rows.Title = strings.TrimSpace("The limit d → ∞. " + r.Rows.Title)
		r.View = []report.Table{
			p.pointTable("Predicted mean of the runs:", s.AtD.Mean, 6),
			p.pointTable("Predicted standard deviation of one run:", s.AtD.SD, 3),
			r.Rows,
		}
		r.Rows = predictionRows(p, s)
	}
	r.Figure = func() (chart.Figure, error) { return p.trajectoryFigure(r.Heading, last.T, smooth.series), nil }
	return r
}

// predictionRows names the mean and the standard deviation as those of a simulation are named.
func predictionRows(p Problem, s Solution) (table report.Table) {
	for i, limit := range s.Limit.Points {
		mean, sd := s.AtD.Mean[i], s.AtD.SD[i]
		row := table.Row()
		row.Add("t", report.Number(limit.T))
		add := func(name string, mean, sd, limit float64) {
			row.Add(name, report.Number(mean))
			row.Add(name+"_sd", report.Number(sd))
			row.Add(name+"_limit", report.Number(limit))
		}
		for _, q := range p.Quantities() {
			add(p.QuantityName(q), mean.Get(q), sd.Get(q), limit.Get(q))
		}
		if p.Noise != (model.Noise{}) {
			add("regret", regret(p, mean), sd.Cost, s.Limit.Regret[i])
		}
	}
	return table
}

// series returns the limit of one quantity, and its predicted mean and spread where there are any.
func (s Solution) series(q model.Quantity) []chart.Series {
	predicted := chart.Series{Name: fmt.Sprintf("d = %d: mean ± the standard deviation of a run", s.D)}
	for i, point := range s.AtD.Mean {
		mean, sd := point.Get(q), s.AtD.SD[i].Get(q)
		if !math.IsNaN(mean + sd) {
			predicted.AddWithin(point.T, mean, sd)
		}
	}
	if len(predicted.Y) < 2 {
		return []chart.Series{curve("", s.Limit.Points, q)}
	}
	return []chart.Series{predicted, reference(curve("the limit d → ∞", s.Limit.Points, q))}
}

// regretNote adds the Bayes rate to a result, and returns the sentence that defines the regret.
func regretNote(r *Result, p Problem) string {
	rate := theory.BayesRate(p.Delta, p.Noise)
	r.Set("bayes_rate", rate)
	return fmt.Sprintf("The regret is the cost less %.6g t, the least that any policy pays under this noise.", rate)
}

func regret(p Problem, at model.Point) float64 {
	return at.Cost - theory.BayesRate(p.Delta, p.Noise)*at.T
}

func divergence(p Problem, last model.Point) []string {
	if !laws.Diverging(p.Problem, last) {
		return nil
	}
	return []string{fmt.Sprintf("q is diverging: it has grown to %.3g, as it does for Adatron with η > 2", last.Norm2)}
}

// pointTable has a row for each point.
func (p Problem) pointTable(title string, points []model.Point, digits int) report.Table {
	table := report.Table{Title: title}
	for _, point := range points {
		p.addPoint(table.Row(), point.T, point, digits)
	}
	return table
}

// addPoint adds the time t, and a cell for each quantity.
func (p Problem) addPoint(row report.Row, t float64, point model.Point, digits int) {
	row.Add("t", report.Number(t))
	for _, q := range p.Quantities() {
		row.Add(p.QuantityName(q), report.Digits(point.Get(q), digits))
	}
}

// trajectoryFigure has a panel for each quantity.
func (p Problem) trajectoryFigure(title string, end float64, series func(model.Quantity) []chart.Series) chart.Figure {
	figure := chart.Figure{Title: title}
	for _, q := range p.Quantities() {
		panel := chart.Panel{XLabel: "t", YLabel: p.QuantityName(q), LogX: timegrid.Logarithmic(end), Series: series(q)}
		if q > model.Cost {
			panel.YLabel = "variable " + panel.YLabel // A bare name may be that of a known symbol.
		}
		if q == model.Overlap && math.IsNaN(panel.Series[0].Y[0]) { // A mixture has no m.
			continue
		}
		// Over many decades a power law needs a log scale, and a logarithm a linear one.
		if y := panel.Series[0].Y; panel.LogX {
			middle, last := y[len(y)/2], y[len(y)-1]
			panel.LogY = q == model.Error || middle > 0 && last > 5*middle
			if q > model.Cost { // A variable may rise or fall, and may be negative.
				panel.LogY = slices.Min(y) > 0 && slices.Max(y) > 100*slices.Min(y)
			}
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
