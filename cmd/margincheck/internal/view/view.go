// Package view lays out every result as tables and figures, with one file, or a
// few, for each command. It judges nothing.
package view

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/chart"
	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/verify"
)

// Result is all that a command shows.
type Result struct {
	report.Report
	// Figure is called only for a plot, or for the curves in JSON. It is nil if there is none.
	Figure   func() (chart.Figure, error)
	Warnings []string
	Verdict  verify.Verdict // empty if the command tests nothing
}

// setting describes a problem for a heading: its learner, around the terms of the task.
func setting(p model.Problem, terms ...string) string {
	parts := []string{fmt.Sprintf("%v, η = %g", p.Rule, p.Eta)}
	for _, part := range []struct {
		feature model.Feature
		text    string
	}{
		{model.VaryingRate, fmt.Sprint(p.Rate)}, {model.Decaying, fmt.Sprintf("decay %g", p.Decay)},
		{model.Flips | model.Probit, fmt.Sprint("noise ", p.Noise)},
		{model.Anisotropic, fmt.Sprint("spectrum ", p.Spectrum)}, {model.Mixed, fmt.Sprint("a mixture ", p.Mixture)},
	} {
		if p.Features()&part.feature != 0 {
			parts = append(parts, part.text)
		}
	}
	parts = append(parts, terms...)
	if p.Network != nil {
		return strings.Join(append(parts, p.Network.String()), ", ")
	}
	if p.Mixture == nil {
		parts = append(parts, fmt.Sprintf("m0 = %g", p.M0))
	}
	return strings.Join(append(parts, fmt.Sprintf("q0 = %g", p.Q0)), ", ")
}

// Problem is a problem with its policy's name, as the user gave it.
type Problem struct {
	model.Problem
	PolicyName string
}

func (p Problem) String() string {
	return setting(p.Problem, p.PolicyName, fmt.Sprintf("Δ = %g", p.Delta))
}

// Plural counts a regular noun.
func Plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// curve returns one quantity against time.
func curve(name string, path []model.Point, q model.Quantity) chart.Series {
	s := chart.Series{Name: name}
	for _, point := range path {
		s.Add(point.T, point.Get(q))
	}
	return s
}

// reference gives a series the look of what the others are measured against.
func reference(s chart.Series) chart.Series {
	s.Style, s.Color = chart.Dashed, chart.Black
	return s
}

// findPanel returns the panel with the title of p. If there is none, it adds p.
func findPanel(panels *[]chart.Panel, p chart.Panel) *chart.Panel {
	i := slices.IndexFunc(*panels, func(other chart.Panel) bool { return other.Title == p.Title })
	if i < 0 {
		i = len(*panels)
		*panels = append(*panels, p)
	}
	return &(*panels)[i]
}

// Distinct returns the values without their repeats, in order.
func Distinct[T comparable](values []T) (kept []T) {
	for _, value := range values {
		if !slices.Contains(kept, value) {
			kept = append(kept, value)
		}
	}
	return kept
}

// groupBy splits items into groups with equal keys, in the order in which the keys first appear.
func groupBy[T any, K comparable](items []T, key func(T) K) (groups [][]T) {
	index := map[K]int{}
	for _, item := range items {
		k := key(item)
		if _, known := index[k]; !known {
			index[k] = len(groups)
			groups = append(groups, nil)
		}
		groups[index[k]] = append(groups[index[k]], item)
	}
	return groups
}

// toDecimals shows a number to this many decimals, so that a column of them lines up.
func toDecimals(x float64, decimals int) report.Value { return report.Noisy(x, math.Pow10(-decimals)) }

func addColumn(table *report.Table, name string, cell func(row int) report.Value) {
	table.Columns = append(table.Columns, name)
	for i := range table.Rows {
		table.Rows[i] = append(table.Rows[i], cell(i))
	}
}

// addIf adds a cell that JSON and CSV always hold, and that people see only if shown is true.
func addIf(shown bool, row report.Row, name, head string, v report.Value) {
	if shown {
		row.AddAs(name, head, v)
	} else {
		row.Data(name, v)
	}
}
