package view

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
	"github.com/margincheck/margincheck/internal/files/dataset"
	"github.com/margincheck/margincheck/internal/study/lineup"
	"github.com/margincheck/margincheck/sim/stream"
)

// StreamFile is the file that a stream's rows came from.
type StreamFile struct {
	*dataset.Data
	Path, Preprocess string
}

// describeSource says where the rows came from, in words and for JSON.
// Preprocessing can make d differ from the number of features.
func (c Comparison) describeSource() (string, report.Value) {
	rows, d := c.Source.Shape()
	horizon := float64(rows) / float64(d)
	shape := func(format string, features int) []report.Field {
		return []report.Field{
			{Name: "format", Value: report.Text(format)}, {Name: "rows", Value: report.Int(rows)},
			{Name: "features", Value: report.Int(features)}, {Name: "d", Value: report.Int(d)},
		}
	}
	f := c.File
	if f == nil {
		return fmt.Sprintf("A Gaussian stream, drawn afresh for each shuffle: %s, d = %d, T = %.6g", Plural(rows, "row"), d, horizon),
			report.Object(shape("gaussian", d)...)
	}
	counts, classes := f.Counts(), report.Table{Columns: []string{"name", "rows"}}
	for k, name := range f.ClassNames {
		classes.Add(report.Text(name), report.Int(counts[k]))
	}
	text := fmt.Sprintf("%s: %d rows of %s; %d of class %s and %d of class %s. Preprocessing: %s, which gives d = %d and T = %.3g",
		filepath.Base(f.Path), rows, Plural(f.Features, "feature"), counts[0], f.ClassNames[0], counts[1], f.ClassNames[1], f.Preprocess, d, horizon)
	return text, report.Object(append(shape(f.Format, f.Features), report.Field{Name: "classes", Value: classes.Objects()})...)
}

func (c Comparison) notes() []string {
	note := fmt.Sprintf("Means of %d shuffles, with the standard error of the last digit in brackets. "+
		"Excess is the cost over the top row's, with its paired 95%% interval.", c.Options.Shuffles)
	if c.Options.Shuffles == 1 {
		note = "One shuffle, so the noise is unknown. Excess is the cost over the top row's."
	}
	if c.any(func(r stream.Result) bool { return r.Tuned }) {
		note += fmt.Sprintf(" Tuning used other shuffles (%d).", c.Options.TuningShuffles)
	}
	if c.any(func(r stream.Result) bool { return r.Method.SecondOrder() }) {
		note += " BBQ and DGS learn by ridge regression, from w = 0."
	}
	return []string{note}
}

func (c Comparison) any(holds func(stream.Result) bool) bool {
	return slices.ContainsFunc(slices.Concat(c.Results...), holds)
}

// warnings returns what the user should know before trusting the table.
func (c Comparison) warnings() (warnings []string) {
	warn := func(results []stream.Result, holds func(stream.Learner, stream.Result) bool, before, after string) {
		var names []string
		for _, r := range results {
			if holds(c.Options.Learner, r) {
				names = append(names, r.Method.Name)
			}
		}
		if names != nil {
			warnings = append(warnings, before+strings.Join(Distinct(names), ", ")+after)
		}
	}
	for i, delta := range c.Deltas {
		warn(c.Results[i], func(_ stream.Learner, r stream.Result) bool { return r.AtEdge },
			fmt.Sprintf("at Δ = %g the best value is at the edge of its grid for ", delta),
			"; where the parameter can go further, try that as NAME:VALUE")
	}
	all := slices.Concat(c.Results...)
	warn(all, lineup.BlewUp, fmt.Sprintf("q blew up, past %d times q0 in at least one shuffle, under ", lineup.BlowUp),
		"; Adatron is stable only while η|x|²/d ≤ 2, so lower --eta or end --preprocess with unit")
	warn(all, lineup.Collapsed, "q collapsed, below a millionth of q0, under ",
		"; that widens every fixed threshold in effect, and --eta 2 with unit rows prevents it")
	warn(all, lineup.NeverMoved, "w stayed at 0 under ", ", which bought no label; a zero margin counts as a mistake")
	rows, _ := c.Source.Shape()
	warn(all, func(l stream.Learner, r stream.Result) bool { return lineup.Starved(l, r, rows) },
		"almost no label was bought under ", ": fewer than one a shuffle, so the cost is mostly that of the starting weights")
	return warnings
}
