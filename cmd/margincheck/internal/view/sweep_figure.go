package view

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/chart"
	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
	"github.com/margincheck/margincheck/cmd/margincheck/internal/sweep"
)

// plotRow is one row of a table, by the names of its columns.
type plotRow map[string]report.Value

// plotRows returns the rows that have the wanted values, in the order of x. It refuses a missing column.
func plotRows(f *sweep.File, t report.Table, where map[string]sweep.Value, x, y string, others ...string) (
	[]plotRow, error,
) {
	for _, name := range slices.Concat([]string{x, y}, others, slices.Sorted(maps.Keys(where))) {
		if !slices.Contains(t.Columns, name) {
			return nil, f.Errorf("", "[plot] names the column %q, and the columns are %s",
				name, strings.Join(t.Columns, ", "))
		}
	}
	var rows []plotRow
	for _, cells := range t.Rows {
		row, wanted := plotRow{}, true
		for i, name := range t.Columns {
			row[name] = cells[i]
		}
		for name, values := range where {
			wanted = wanted && values.Holds(row[name])
		}
		if wanted {
			rows = append(rows, row)
		}
	}
	if rows == nil {
		return nil, f.Errorf("where", "no row has the values that where asks for")
	}
	for _, name := range []string{x, y} {
		isText := func(row plotRow) bool { return !row[name].Missing() && math.IsNaN(row[name].Float()) }
		if i := slices.IndexFunc(rows, isText); i >= 0 {
			return nil, f.Errorf("", "an axis needs numbers, and the column %s holds %q; list it under by",
				name, rows[i][name])
		}
	}
	slices.SortStableFunc(rows, func(a, b plotRow) int { return cmp.Compare(a[x].Float(), b[x].Float()) })
	return rows, nil
}

// groupName names the curve, or the heat map, to which a row belongs by its values in some columns.
func groupName(by sweep.Value) func(plotRow) string {
	return func(row plotRow) string {
		var parts []string
		for _, column := range by.Items() {
			parts = append(parts, strings.TrimPrefix(column+" = ", "name = ")+row[column].String())
		}
		return strings.Join(parts, ", ")
	}
}

// sweepFigure draws the merged table, with panels for each y.
func sweepFigure(f *sweep.File, table report.Table) (chart.Figure, error) {
	p := f.Plot
	figure := chart.Figure{Title: p.Title}
	for _, y := range p.Y.Items() {
		columns := p.By.Items()
		if p.Color != "" {
			columns = append(columns, p.Color)
		}
		rows, err := plotRows(f, table, p.Where, p.X, y, columns...)
		if err != nil {
			return chart.Figure{}, err
		}
		if p.Color == "" {
			figure.Panels = append(figure.Panels, sweepCurves(p, y, rows))
			continue
		}
		panels, err := sweepHeatMaps(f, y, rows, table)
		if err != nil {
			return chart.Figure{}, err
		}
		figure.Panels = append(figure.Panels, panels...)
	}
	if p.Line.Y == "" {
		return figure, nil
	}
	rows, err := plotRows(f, table, p.Line.Where, p.X, p.Line.Y)
	over := chart.Series{Name: p.Line.Name, Color: chart.Black}
	for _, row := range rows {
		over.Add(row[p.X].Float(), row[p.Line.Y].Float())
	}
	for i := range figure.Panels {
		figure.Panels[i].Series = append(figure.Panels[i].Series, over)
	}
	return figure, err
}

// sweepCurves has a curve for each combination of the by columns.
func sweepCurves(p sweep.Plot, y string, rows []plotRow) chart.Panel {
	panel := chart.Panel{XLabel: p.X, YLabel: y, LogX: p.LogX, LogY: p.LogY}
	errorColumn := strings.TrimPrefix(y+"_se", "mean_")
	if _, hasError := rows[0][errorColumn]; hasError {
		panel.Title = "± 2 standard errors"
	}
	name := groupName(p.By)
	for i, group := range groupBy(rows, name) {
		s := chart.Series{Name: name(group[0]), Style: chart.LinePoints, Color: i}
		for _, row := range group {
			s.AddWithin(row[p.X].Float(), row[y].Float(), 2*row[errorColumn].Float())
		}
		panel.Series = append(panel.Series, s)
	}
	return panel
}

// sweepHeatMaps has a panel for each combination of the by columns.
func sweepHeatMaps(f *sweep.File, y string, rows []plotRow, table report.Table) (panels []chart.Panel, _ error) {
	p := f.Plot
	// Each panel spans the whole grid, and is white where it has no row.
	bounds := maps.Clone(p.Where)
	maps.DeleteFunc(bounds, func(name string, _ sweep.Value) bool { return name != p.X && name != y })
	grid, err := plotRows(f, table, bounds, p.X, y)
	if err != nil {
		return nil, err
	}
	name := groupName(p.By)
	for _, group := range groupBy(rows, name) {
		var cells chart.Series
		taken := map[[2]float64]bool{}
		for _, row := range group {
			at, color := [2]float64{row[p.X].Float(), row[y].Float()}, row[p.Color]
			if taken[at] {
				return nil, f.Errorf("color", "a heat map has one colour at %s = %g, %s = %g, and several rows "+
					"lie there; choose one with where, or part them with by", p.X, at[0], y, at[1])
			}
			if !color.Missing() && math.IsNaN(color.Float()) {
				return nil, f.Errorf("color", "color needs numbers, and the column %s holds %q", p.Color, color)
			}
			taken[at] = true
			cells.Add(at[0], at[1])
			cells.Z = append(cells.Z, color.Float())
		}
		for _, row := range grid {
			if at := [2]float64{row[p.X].Float(), row[y].Float()}; !taken[at] && !math.IsNaN(at[0]+at[1]) {
				taken[at] = true
				cells.Add(at[0], at[1])
				cells.Z = append(cells.Z, math.NaN())
			}
		}
		panels = append(panels, chart.Panel{
			Title: name(group[0]), XLabel: p.X, YLabel: y, ZLabel: cmp.Or(p.ColorLabel, p.Color),
			LogX: p.LogX, LogY: p.LogY, LogZ: p.LogColor, Series: []chart.Series{cells},
		})
	}
	return panels, nil
}
