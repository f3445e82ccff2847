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
	columns := []string{"name", "value", "ode", "ode_window", "sgd", "sgd_se"}
	rows, implied := report.Table{Columns: columns}, report.Table{Columns: columns}
	view := report.Table{Title: s.Summary, Columns: []string{"name", "law", "ODE, late", "ODE, window", "SGD, window", "SGD against ODE"}}
	shown := len(view.Columns)
	if len(s.Ensembles) == 0 {
		shown -= 3
	}
	view.Columns = view.Columns[:shown]
	for _, row := range s.Rows {
		sgd, _ := s.Extrapolated(row)
		table := &rows
		if row.Implied {
			table = &implied
		}
		table.Add(report.Text(row.Name), report.Number(row.Value), report.Number(row.Late), report.Number(row.Window),
			report.Number(sgd.Value), report.Number(sgd.SE))
		view.Add([]report.Value{report.Text(row.Name), report.Digits(row.Value, 8),
			odeCell(row, row.Late), odeCell(row, row.Window), report.WithError(sgd.Value, sgd.SE), comparison(s, row)}[:shown]...)
	}
	r := &Result{Report: report.Report{Heading: "Large-time law: " + p.String(), Rows: rows, View: []report.Table{view}, Notes: lawNotes(s)}}
	if len(s.Ensembles) > 0 {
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
			r.Warnings, r.Notes = append(r.Warnings, stalls), append(r.Notes, stalls)
		}
	}
	r.Notes = append(r.Notes, agreement(s))
	r.Figure = func() (chart.Figure, error) { return lawFigure(r.Heading, s), nil }
	byDim, distances := lawConcentration(s)
	if len(s.Ensembles) > 1 {
		r.View = append(r.View, distances)
	}
	r.Extra = []report.Field{
		{Name: "implied", Value: implied.Objects()},
		{Name: "late", Value: report.List(report.Number(s.Late.From), report.Number(s.Late.To))},
		{Name: "window", Value: report.List(report.Number(s.Window.From), report.Number(s.Window.To))},
		{Name: "concentration", Value: byDim.Objects()},
		{Name: "agreement", Value: report.Text(string(s.Agreement()))},
		{Name: "reached_by", Value: report.Number(s.Arrives)},
	}
	return r
}

// odeCell hides the rounding errors in an exponent of 0.
func odeCell(row laws.Row, value float64) report.Value {
	if row.Exponent {
		return report.Number(math.Round(value*1e6) / 1e6)
	}
	return report.Number(value)
}

func spanText(s laws.Span) string {
	return fmt.Sprintf("t = %s to %s", report.Digits(s.From, 3), report.Digits(s.To, 3))
}

func lawNotes(s laws.Study) []string {
	note := "Late is " + spanText(s.Late) + "."
	if len(s.Ensembles) > 0 {
		note += " The window is " + spanText(s.Window) + "."
		if len(s.Ensembles) > 1 {
			note += " SGD is carried to d = ∞ along a + b/d."
		}
		note += " Brackets hold the standard error of the last digit, from whole runs."
	}
	notes := []string{note}
	for _, row := range sampled(s) {
		if len(s.Ensembles) > 0 && row.Times != s.Window {
			notes = append(notes, fmt.Sprintf("For %s the window is %s: later, the scatter of the noisy labels drowns a logarithm.", row.Name, spanText(row.Times)))
		}
	}
	if s.CutShort {
		notes = append(notes, "The times end there because q changes exponentially, and would leave the range of the numbers.")
	}
	const far = 0.05
	early := func(row laws.Row) bool { return math.Abs(row.Window-row.Value) > far*row.Scale() }
	if len(s.Ensembles) > 0 && slices.ContainsFunc(s.Rows, early) {
		notes = append(notes, "The law has not set in by the window, so compare SGD with the ODE over the same times.")
	}
	return notes
}

func lawConcentration(s laws.Study) (full, view report.Table) {
	full.Columns = []string{"name", "d", "runs", "stalled", "mean", "se", "sd", "rms"}
	view = report.Table{Title: "Root-mean-square distance of one run from the ODE, over the window:", Columns: []string{"name"}}
	for _, e := range s.Ensembles {
		view.Columns = append(view.Columns, fmt.Sprintf("d = %d", e.D))
	}
	view.Columns = append(view.Columns, "slope in d")
	for _, row := range sampled(s) {
		cells := []report.Value{report.Text(row.Name)}
		for k, e := range s.Ensembles {
			m, distance := row.ByDim[k], row.Distance(k)
			full.Add(report.Text(row.Name), report.Int(e.D), report.Int(e.Runs), report.Number(float64(e.Stalled)/float64(e.Runs)),
				report.Number(m.Mean()), report.Number(m.SE()), report.Number(m.SD()), report.Number(distance.Value))
			cells = append(cells, report.WithError(distance.Value, distance.SE))
		}
		slope := s.Concentration(row)
		view.Add(append(cells, report.WithError(slope.Value, slope.SE))...)
	}
	return full, view
}

// sampled returns the rows that are read from runs.
func sampled(s laws.Study) []laws.Row {
	return slices.DeleteFunc(slices.Clone(s.Rows), func(row laws.Row) bool { return row.Until == 0 })
}

// lawFigure shows the approach to each constant, read over the decade before each time.
func lawFigure(title string, s laws.Study) chart.Figure {
	const errors = 2
	// The start is left out, since it would dwarf the approach.
	first := min(100, s.Window.To/10)
	figure := chart.Figure{Title: title}
	for _, row := range s.Rows {
		if row.Estimate == nil {
			continue
		}
		panel := chart.Panel{XLabel: "t (the end of a decade)", YLabel: row.Name, LogX: true}
		for k, e := range s.Ensembles {
			sgd := chart.Series{Name: fmt.Sprintf("SGD, d = %d: mean ± %d s.e.", e.D, errors), Color: k}
			if e.Stalled > 0 {
				sgd.Name += fmt.Sprintf(" (without %d stalled runs)", e.Stalled)
			}
			for _, decade := range row.Approach {
				if m := decade.ByDim[k]; decade.To >= first {
					sgd.Add(decade.To, m.Mean())
					sgd.Low, sgd.High = append(sgd.Low, m.Mean()-errors*m.SE()), append(sgd.High, m.Mean()+errors*m.SE())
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
		closedForm := chart.Series{Name: "closed form", X: []float64{first, s.Late.To}, Y: []float64{row.Value, row.Value}}
		panel.Series = append(panel.Series, ode, reference(closedForm))
		figure.Panels = append(figure.Panels, panel)
	}
	return figure
}
