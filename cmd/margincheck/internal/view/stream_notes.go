package view

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
	"github.com/margincheck/margincheck/internal/files/dataset"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim/stream"
)

// StreamFile is the file that a stream's rows came from.
type StreamFile struct {
	*dataset.Data
	Path, Preprocess string
}

// describe starts a result with where the rows came from and how they are learnt, in the heading and in JSON.
func (c Comparison) describe() *Result {
	r := new(Result)
	rows, d := c.Source.Shape()
	data := struct {
		Format   string       `json:"format"`
		Rows     int          `json:"rows"`
		Features int          `json:"features"`
		D        int          `json:"d"` // after preprocessing
		Classes  report.Table `json:"classes,omitzero"`
		TestRows int          `json:"test_rows,omitzero"`
	}{Format: "gaussian", Rows: rows, Features: d, D: d}
	if f := c.File; f == nil {
		r.Heading = fmt.Sprintf("A Gaussian stream, drawn afresh for each shuffle: %s, d = %d", Plural(rows, "row"), d)
		if noise := c.Source.(stream.Gaussian).Noise; noise != (model.Noise{}) {
			r.Heading += fmt.Sprintf(", label noise %v", noise)
		}
	} else {
		counts := f.Counts()
		data.Format, data.Features, data.TestRows = f.Format, f.Features, f.Rows-rows
		data.Classes.Columns = []string{"name", "rows"}
		for k, name := range f.ClassNames {
			data.Classes.Add(report.Text(name), report.Int(counts[k]))
		}
		r.Heading = fmt.Sprintf("%s: %d rows of %s; %d of class %s and %d of class %s. "+
			"Preprocessing: %s, which gives d = %d", filepath.Base(f.Path), f.Rows, Plural(f.Features, "feature"),
			counts[0], f.ClassNames[0], counts[1], f.ClassNames[1], f.Preprocess, d)
	}
	r.Heading += fmt.Sprintf(" and T = %.3g", float64(cmp.Or(c.StreamRows, rows))/float64(d))
	if c.StreamRows > 0 {
		r.Heading += fmt.Sprintf(" for a stream of %s", Plural(c.StreamRows, "row"))
	}
	if data.TestRows > 0 {
		r.Heading += fmt.Sprintf(" on the %d rows left after holding out %d", rows, data.TestRows)
	}
	r.Heading += fmt.Sprintf(". Learner: %v.", c.Options.Learner)
	r.Set("data", data)
	return r
}

// labelNotes say which policy each label stands for, with the parameters chosen at each price.
func (c Comparison) labelNotes() (notes []string) {
	for k, label := range c.Labels {
		switch names := c.choices(k); {
		case label == "":
		case len(names) == 1:
			notes = append(notes, fmt.Sprintf("“%s” is %s.", label, names[0]))
		default:
			notes = append(notes, fmt.Sprintf("At each price in turn, “%s” is %s.", label, strings.Join(names, " | ")))
		}
	}
	return notes
}

// choices returns the k-th policy at each price in turn, or once if it is the same at all.
func (c Comparison) choices(k int) (names []string) {
	for _, results := range c.Results {
		names = append(names, results[k].Method.Name)
	}
	if len(Distinct(names)) == 1 {
		return names[:1]
	}
	return names
}

func (c Comparison) notes() []string {
	objective, results := "cost", slices.Concat(c.Results...)
	if c.Options.Budget > 0 {
		objective = "test error"
	}
	note := fmt.Sprintf("Means of %d shuffles, with the standard error of the last digit in brackets. "+
		"Excess is the %s less the top row's, with its paired 95%% interval.", c.Options.Shuffles, objective)
	if c.Options.Shuffles == 1 {
		note = "One shuffle, so the noise is unknown. Excess is the " + objective + " less the top row's."
	}
	if slices.ContainsFunc(results, func(r stream.Result) bool { return r.Tuned }) {
		note += fmt.Sprintf(" Tuning used %s.", Plural(c.Options.TuningShuffles, "other shuffle"))
	}
	if slices.ContainsFunc(results, func(r stream.Result) bool { return r.Method.SecondOrder() }) {
		note += " BBQ and DGS learn by ridge regression from w = 0, with no rate and no decay."
	}
	notes := []string{note}
	if split, ok := c.Source.(stream.Split); ok {
		notes = append(notes, fmt.Sprintf("Nothing was fitted or tuned on the %d test rows. The brackets and "+
			"intervals hold for these rows: others would move an error ε by about √(ε(1 − ε)/%[1]d).",
			len(split.Test.Positive)))
	}
	if c.Forecasts != nil {
		law := "the limit d → ∞"
		if c.File != nil {
			law = "a Gaussian mixture fitted to the streamed rows"
		}
		notes = append(notes, "The forecast is the cost by the ODE of "+law+", and is off by forecast/cost − 1. "+
			"A policy without an ODE has none.")
	}
	return notes
}
