package view

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
	"github.com/margincheck/margincheck/internal/files/dataset"
	"github.com/margincheck/margincheck/internal/study/lineup"
	"github.com/margincheck/margincheck/model"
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
		text := fmt.Sprintf("A Gaussian stream, drawn afresh for each shuffle: %s, d = %d, T = %.6g", Plural(rows, "row"), d, horizon)
		if noise := c.Source.(stream.Gaussian).Noise; noise != (model.Noise{}) {
			text += fmt.Sprintf(", label noise %v", noise)
		}
		return text, report.Object(shape("gaussian", d)...)
	}
	counts, classes := f.Counts(), report.Table{Columns: []string{"name", "rows"}}
	for k, name := range f.ClassNames {
		classes.Add(report.Text(name), report.Int(counts[k]))
	}
	text := fmt.Sprintf("%s: %d rows of %s; %d of class %s and %d of class %s. Preprocessing: %s, which gives d = %d and T = %.3g",
		filepath.Base(f.Path), f.Rows, Plural(f.Features, "feature"), counts[0], f.ClassNames[0], counts[1], f.ClassNames[1], f.Preprocess, d, horizon)
	fields := append(shape(f.Format, f.Features), report.Field{Name: "classes", Value: classes.Objects()})
	if held := f.Rows - rows; held > 0 {
		text += fmt.Sprintf(" on the %d rows left after holding out %d", rows, held)
		fields = append(fields, report.Field{Name: "test_rows", Value: report.Int(held)})
	}
	return text, report.Object(fields...)
}

// FlattersNewRows goes with any forecast that could be taken for one of other rows.
const FlattersNewRows = "A forecast tends to flatter rows that it was not fitted to, and the more so the fewer it was fitted to."

func (c Comparison) notes() []string {
	objective := "cost"
	if c.Options.Budget > 0 {
		objective = "test error"
	}
	note := fmt.Sprintf("Means of %d shuffles, with the standard error of the last digit in brackets. "+
		"Excess is the %s over the top row's, with its paired 95%% interval.", c.Options.Shuffles, objective)
	if c.Options.Shuffles == 1 {
		note = "One shuffle, so the noise is unknown. Excess is the " + objective + " over the top row's."
	}
	if c.any(func(r stream.Result) bool { return r.Tuned }) {
		note += fmt.Sprintf(" Tuning used other shuffles (%d).", c.Options.TuningShuffles)
	}
	if c.any(func(r stream.Result) bool { return r.Method.SecondOrder() }) {
		note += " BBQ and DGS learn by ridge regression, from w = 0."
		if l := c.Options.Learner; l.Rate != nil || l.Decay != 0 {
			note += " They have no rate and no decay."
		}
	}
	notes := []string{note}
	if split, ok := c.Source.(stream.Split); ok {
		notes = append(notes, fmt.Sprintf("Nothing was fitted or tuned on the test rows. Brackets and intervals are for these %d: "+
			"other test rows would move an error ε by about √(ε(1 − ε)/%[1]d).", len(split.Test.Positive)))
	}
	if c.Forecasts != nil {
		note = "The forecast is the cost by the ODE of the limit d → ∞, and is off by forecast/cost − 1."
		if c.File != nil {
			note = "The forecast is the cost by the ODE of a Gaussian mixture fitted to the streamed rows, and is off by forecast/cost − 1. " + FlattersNewRows
		}
		notes = append(notes, note+" Policies with memory, BBQ and DGS have no ODE.")
	}
	return notes
}

func (c Comparison) any(holds func(stream.Result) bool) bool {
	return slices.ContainsFunc(slices.Concat(c.Results...), holds)
}

// warnings returns what the user should know before trusting the table.
func (c Comparison) warnings() (warnings []string) {
	warn := func(results []stream.Result, holds func(stream.Learner, stream.Result) bool, before, after string) {
		var names []string
		for _, r := range results {
			if holds(*cmp.Or(r.Method.Learner, &c.Options.Learner), r) {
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
		for k, r := range c.Results[i] {
			if r.LeftOut != nil {
				warnings = append(warnings, fmt.Sprintf("tuning left out %s that could not run, such as %v",
					Plural(len(r.LeftOut), "value"), r.LeftOut[0]))
			}
			if err := c.forecastOf(i, k).Err; err != nil {
				warnings = append(warnings, fmt.Sprintf("at Δ = %g there is no forecast for %s: %v", delta, r.Method.Name, err))
			}
		}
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
	return Distinct(warnings)
}
