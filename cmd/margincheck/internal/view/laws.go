package view

import (
	"fmt"
	"math"
	"slices"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/chart"
	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
	"github.com/margincheck/margincheck/internal/study/laws"
)

// Laws shows a row for each constant and, for people, how the runs concentrate.
func Laws(p Problem, s laws.Study) *Result {
	r := &Result{Report: report.Report{Heading: "Large-time law: " + p.String(), Notes: lawNotes(s)}}
	r.Rows.Title = s.Summary
	hasRuns := len(s.Ensembles) > 0
	for _, c := range s.Rows {
		row := r.Rows.Row()
		row.Add("name", report.Text(c.Name))
		row.AddAs("value", "law", report.Digits(c.Value, 8))
		row.AddAs("ode", "ODE, late", odeCell(c, c.Late))
		addIf(hasRuns, row, "ode_window", "ODE, window", odeCell(c, c.Window))
		addIf(hasRuns, row, "sgd", "SGD, window", report.WithError(c.SGD.Extrapolated, c.SGD.ExtrapolatedSE))
		row.Data("sgd_se", c.SGD.ExtrapolatedSE)
		addIf(hasRuns, row, "verdict", "SGD against ODE", comparison(c))
	}
	r.View = []report.Table{r.Rows}
	if hasRuns {
		r.Heading += fmt.Sprintf("; %s at each d", Plural(s.Ensembles[0].Runs, "run"))
	}
	if s.LimitErr != nil {
		r.Warnings = []string{"the ODE is left out: " + s.LimitErr.Error()}
	}
	if len(s.Early()) > 0 {
		r.Warnings = append(r.Warnings, tooEarly(s))
	}
	for _, e := range s.Ensembles {
		if e.Stalled > 0 {
			stalls := fmt.Sprintf("%d of %d runs stalled at d = %d, and are left out.", e.Stalled, e.Runs, e.D)
			r.Warnings = append(r.Warnings, stalls)
			r.Notes = append(r.Notes, stalls)
		}
	}
	r.Notes = append(r.Notes, agreement(s))
	r.Figure = func() (chart.Figure, error) { return lawFigure(r.Heading, s), nil }
	byDim, distances := lawConcentration(s)
	if len(s.Ensembles) > 1 {
		r.View = append(r.View, distances)
	}
	r.Set("late", []float64{s.Late.From, s.Late.To})
	r.Set("window", []float64{s.Window.From, s.Window.To})
	r.Set("concentration", byDim)
	r.Set("agreement", s.Agreement())
	r.Set("reached_by", s.Arrives)
	return r
}

// odeCell hides the rounding errors in an exponent of 0.
func odeCell(row laws.Row, value float64) report.Value {
	if row.Exponent {
		return report.Number(value).Shown(report.Number(math.Round(value*1e6) / 1e6).String())
	}
	return report.Number(value)
}

func spanText(s laws.Span) string {
	return fmt.Sprintf("t = %s to %s", report.Digits(s.From, 3), report.Digits(s.To, 3))
}

func lawNotes(s laws.Study) []string {
	notes := []string{"Late is " + spanText(s.Late) + "."}
	if s.CutShort {
		notes = append(notes, "The times end early because q changes exponentially, and would overflow or underflow.")
	}
	if len(s.Ensembles) == 0 {
		return notes
	}
	notes[0] += " The window is " + spanText(s.Window) + "."
	if len(s.Ensembles) > 1 {
		notes[0] += " SGD is extrapolated to d = ∞."
	}
	notes[0] += " Brackets hold the standard error of the last digit, from whole runs."
	for _, row := range sampled(s) {
		if row.Times != s.Window {
			notes = append(notes, fmt.Sprintf("For %s the window is %s: later, the noise of the labels "+
				"hides a logarithm.", row.Name, spanText(row.Times)))
		}
	}
	const far = 0.05
	if slices.ContainsFunc(s.Rows, func(r laws.Row) bool { return math.Abs(r.Window-r.Value) > far*r.Scale() }) {
		notes = append(notes, "The law has not set in by the window, so SGD is compared with the ODE there.")
	}
	return notes
}

func lawConcentration(s laws.Study) (byDim, distances report.Table) {
	distances.Title = "Root-mean-square distance of one run from the ODE, over the window:"
	for _, c := range sampled(s) {
		shown := distances.Row()
		shown.Add("name", report.Text(c.Name))
		for k, e := range s.Ensembles {
			row, runs, distance := byDim.Row(), c.ByDim[k], c.Distance(k)
			row.Data("name", c.Name)
			row.Data("d", e.D)
			row.Data("runs", e.Runs)
			row.Data("stalled", float64(e.Stalled)/float64(e.Runs))
			row.Data("mean", runs.Mean())
			row.Data("se", runs.SE())
			row.Data("sd", runs.SD())
			row.Data("rms", distance.Value)
			shown.Add(fmt.Sprintf("d = %d", e.D), report.WithError(distance.Value, distance.SE))
		}
		const z95 = 1.96
		shown.Add("slope in d", report.WithError(c.SGD.Slope, (c.SGD.High-c.SGD.Slope)/z95))
	}
	return byDim, distances
}

// sampled returns the rows that are read from runs.
func sampled(s laws.Study) []laws.Row {
	return slices.DeleteFunc(slices.Clone(s.Rows), func(row laws.Row) bool { return row.Until == 0 })
}

// lawFigure shows the approach to each constant, read over the decade before each time.
func lawFigure(title string, s laws.Study) chart.Figure {
	// The start is left out, since it would dwarf the approach.
	first := min(100, s.Window.To/10)
	figure := chart.Figure{Title: title}
	for _, row := range s.Rows {
		if row.Estimate == nil {
			continue
		}
		panel := chart.Panel{XLabel: "t (the end of a decade)", YLabel: row.Name, LogX: true}
		for k, e := range s.Ensembles {
			sgd := chart.Series{Name: fmt.Sprintf("SGD, d = %d: mean ± 2 s.e.", e.D), Color: k}
			if e.Stalled > 0 {
				sgd.Name += fmt.Sprintf(" (without %d stalled runs)", e.Stalled)
			}
			for _, decade := range row.Approach {
				if m := decade.ByDim[k]; decade.To >= first {
					sgd.AddWithin(decade.To, m.Mean(), 2*m.SE())
				}
			}
			panel.Series = append(panel.Series, sgd)
		}
		ode := chart.Series{Name: "ODE", Color: chart.Black}
		for _, point := range s.Limit {
			if point.T >= first {
				ode.Add(point.T, row.Over(s.Limit, laws.Span{From: point.T / 10, To: point.T}))
			}
		}
		closedForm := chart.Series{Name: "law", X: []float64{first, s.Late.To}, Y: []float64{row.Value, row.Value}}
		panel.Series = append(panel.Series, ode, reference(closedForm))
		figure.Panels = append(figure.Panels, panel)
	}
	return figure
}
