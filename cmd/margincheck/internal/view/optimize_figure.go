package view

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/chart"
	"github.com/margincheck/margincheck/internal/num/timegrid"
	"github.com/margincheck/margincheck/internal/policy/schedule"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory"
	"github.com/margincheck/margincheck/theory/control"
)

// scheduleFigure shows the objective against the setting, if there are several. For the
// middle setting it shows the objective, and the margins that each family selects, against time.
func scheduleFigure(ctx context.Context, title string, rows []ScheduleRow) (chart.Figure, error) {
	rows = slices.SortedFunc(slices.Values(rows), func(a, b ScheduleRow) int {
		_, x := a.setting()
		_, y := b.setting()
		return cmp.Compare(x, y)
	})
	row := rows[(len(rows)-1)/2]
	logTime := timegrid.Logarithmic(row.Task.Horizon)
	progress := chart.Panel{Title: row.String(), XLabel: "t", YLabel: string(row.Task.Objective), LogX: logTime}
	var margins []chart.Panel
	for i, r := range row.Results {
		if r.Err != nil {
			continue
		}
		p := row.Task.Problem
		p.Policy = r.Policy
		limit, err := theory.Limit(ctx, p, plotTimes(r.Policy, row.Task.Horizon))
		if err != nil {
			return chart.Figure{}, err
		}
		curve := familySeries(r.Family, i, chart.Line)
		for _, point := range limit.Points {
			curve.Add(point.T, row.Task.Value(point))
		}
		progress.Series = append(progress.Series, curve)
		panel := chart.Panel{
			Title: fmt.Sprintf("%s, %v", r.Family, row), XLabel: "t", YLabel: "queried |ω|", LogX: logTime,
			Series: queriedMargins(p, limit.Points, curve),
		}
		if random, ok := r.Policy.(model.Random); ok {
			panel.Title += fmt.Sprintf(", with probability %.2g", random.P)
		}
		margins = append(margins, panel)
	}
	figure := chart.Figure{Title: title}
	if len(rows) > 1 {
		figure.Panels = append(figure.Panels, settingsPanel(rows))
	}
	figure.Panels = append(append(figure.Panels, progress), margins...)
	return figure, nil
}

// familySeries starts the curve of a family. The optimum is the black reference.
func familySeries(family control.Family, color int, style chart.Style) chart.Series {
	if family == control.Optimum {
		color, style = chart.Black, chart.Dashed
	}
	return chart.Series{Name: string(family), Color: color, Style: style}
}

func settingsPanel(rows []ScheduleRow) chart.Panel {
	name, _ := rows[0].setting()
	panel := chart.Panel{Title: "at the horizon", XLabel: name, YLabel: string(rows[0].Task.Objective)}
	for i, r := range rows[0].Results {
		curve := familySeries(r.Family, i, chart.LinePoints)
		for _, row := range rows {
			_, x := row.setting()
			curve.Add(x, row.Results[i].Value)
		}
		panel.Series = append(panel.Series, curve)
	}
	return panel
}

// plotTimes has both sides of every jump, so that a schedule's steps are drawn square.
func plotTimes(policy model.Policy, horizon float64) []float64 {
	times := timegrid.Dense([]float64{horizon})
	if timed, ok := policy.(model.Timed); ok {
		for t := timed.NextJump(0); t < horizon; t = timed.NextJump(t) {
			times = append(times, t*(1-1e-9), t)
		}
	}
	slices.Sort(times)
	return times
}

// queriedMargins shades the queried margins, up to a line with nearly all samples below it.
func queriedMargins(p model.Problem, points []model.Point, family chart.Series) []chart.Series {
	deviations := 3.0
	top := chart.Series{Name: "3√q (99.7% of margins lie below)", Color: chart.Black}
	if p.Mixture != nil { // Its margins are not N(0, q).
		deviations *= math.Sqrt(stat.Mean(p.Mixture.Variances, nil))
		top.Name = "3√(q × the mean variance), where the shading is cut"
	}
	var areas []chart.Series
	open := 0 // the number of areas, at the end of the list, that reach the previous point
	for _, point := range points {
		ceiling := deviations * math.Sqrt(point.Norm2)
		top.Add(point.T, ceiling)
		bands := schedule.Bands(p.Policy, point.State())
		if len(bands) != open {
			open = len(bands)
			area := chart.Series{Name: "queried by " + family.Name, Style: chart.Area, Color: family.Color}
			areas = append(areas, slices.Repeat([]chart.Series{area}, open)...)
		}
		for i, band := range bands {
			a := &areas[len(areas)-open+i]
			lo, hi := min(band.Lo, ceiling), min(band.Hi, ceiling)
			a.Add(point.T, lo)
			a.Low, a.High = append(a.Low, lo), append(a.High, hi)
		}
	}
	// An empty area keeps the axis at zero when nothing near it is queried.
	floor := chart.Series{Style: chart.Area, X: top.X, Y: make([]float64, len(points))}
	floor.Low, floor.High = floor.Y, floor.Y
	return append(areas, floor, top)
}
