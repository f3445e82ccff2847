package view

import (
	"fmt"
	"strings"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/chart"
	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
)

// Simulation is an ensemble of runs.
type Simulation struct {
	D, Runs int
	Times   []float64
	Summary sim.Summary   // at those times
	Curves  sim.Summary   // at the times of the figure
	Drawn   int           // the runs that those summarise
	Limit   []model.Point // at the times of the figure, if there is an ODE
}

// Ensemble tabulates a simulation. The figure draws the limit beside it.
func Ensemble(p Problem, e Simulation) *Result {
	s, last := e.Summary, len(e.Times)-1
	fraction := func(i int) report.Value { return report.Number(float64(s.Stalled[i]) / float64(e.Runs)) }
	r := &Result{Warnings: divergence(p, s.Mean[last])}
	r.Heading = fmt.Sprintf("%s at d = %d: %s", Plural(e.Runs, "run"), e.D, p)
	r.Aside = fmt.Sprintf("Simulated by the %s engine, on the %s kernel.", s.Plan.Engine, s.Plan.Kernel)
	r.Figure = func() (chart.Figure, error) { return ensembleFigure(p, r.Heading, e), nil }
	r.Set("engine", s.Plan.Engine)
	r.Set("kernel", s.Plan.Kernel)
	r.Set("stalled", fraction(last))
	r.Set("events", s.Events)

	spreads := report.Table{Title: "Standard deviation of one run:"}
	stalls := report.Table{Title: "Stalled runs, which the tables above leave out from these times on:"}
	stalls.Columns = []string{"t", "stalled", "fraction"}
	for i, t := range e.Times {
		p.addPoint(spreads.Row(), t, s.SD[i], 2)
		row := r.Rows.Row()
		add := func(name string, mean, sd, se float64) {
			row.Add(name, report.WithError(mean, se))
			row.Data(name+"_sd", sd)
			row.Data(name+"_se", se)
		}
		row.Add("t", report.Number(t))
		for _, q := range p.Quantities() {
			add(p.QuantityName(q), s.Mean[i].Get(q), s.SD[i].Get(q), s.SE[i].Get(q))
		}
		row.Data("stalled", fraction(i))
		if p.Noise != (model.Noise{}) { // The regret has the spread of the cost.
			add("regret", regret(p, s.Mean[i]), s.SD[i].Cost, s.SE[i].Cost)
		}
		if s.Stalled[i] > 0 {
			stalls.Add(report.Number(t), report.Int(s.Stalled[i]), fraction(i))
		}
	}
	r.View = []report.Table{r.Rows}
	if e.Runs > 1 {
		r.View[0].Title = "Mean, with the standard error of its last digit:"
		r.View = append(r.View, spreads)
	}
	if p.Noise != (model.Noise{}) {
		r.View[0].Title = strings.TrimSpace(regretNote(r, p) + " " + r.View[0].Title)
	}
	if stalls.Rows != nil {
		r.View = append(r.View, stalls)
		r.Warnings = append(r.Warnings, fmt.Sprintf("%d of %s stalled, each given up after %d events (--max-events); "+
			"from then on the means are those of the other runs",
			s.Stalled[last], Plural(e.Runs, "run"), s.Plan.MaxEvents))
	}
	return r
}

// AddRun adds a row for each time of one run. Runs count from 1, as errors name them.
func AddRun(table *report.Table, p Problem, e Simulation, index int, run []model.Point) {
	for i, t := range e.Times {
		row := table.Row()
		row.Add("run", report.Int(index+1))
		p.addPoint(row, t, run[i], 6)
		if p.Noise != (model.Noise{}) {
			row.Add("regret", report.Number(regret(p, run[i])))
		}
		row.Data("d", e.D)
	}
}

func ensembleFigure(p Problem, title string, e Simulation) chart.Figure {
	summary, runs := e.Curves, e.Drawn
	horizon := summary.Mean[len(summary.Mean)-1].T
	return p.trajectoryFigure(title, horizon, func(q model.Quantity) []chart.Series {
		sgd := curve("one run of SGD", summary.Mean, q)
		if runs > 1 {
			sgd = chart.Series{Name: "SGD: mean ± the standard deviation of a run"}
			for i, mean := range summary.Mean {
				sgd.AddWithin(mean.T, mean.Get(q), summary.SD[i].Get(q))
			}
		}
		if runs < e.Runs {
			sgd.Name += fmt.Sprintf(", over the first %d", runs)
		}
		if stalled := summary.Stalled[len(summary.Stalled)-1]; stalled > 0 {
			sgd.Name += fmt.Sprintf(" (%d of %d stalled, and are left out once given up)", stalled, runs)
		}
		return []chart.Series{sgd, reference(curve("ODE limit", e.Limit, q))}
	})
}
