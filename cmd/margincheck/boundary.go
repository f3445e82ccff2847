package main

import (
	"context"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
	"github.com/margincheck/margincheck/cmd/margincheck/internal/view"
	"github.com/margincheck/margincheck/internal/boundary"
	"github.com/margincheck/margincheck/internal/boundary/file"
	"github.com/margincheck/margincheck/internal/fail"
)

type boundaryFlags struct {
	settings                       boundary.Settings
	reader                         file.Reader
	test, save, apply, predictions string

	// What is read: a study to fit, or else a model with the rows to apply it to.
	study  boundary.Study
	model  boundary.Model
	scores file.Scores
}

func boundaryCommand() *command {
	c := newCommand(&cobra.Command{
		Use:   "boundary FILE",
		Short: "Fit decision boundaries in score and uncertainty",
		Long: `Fit decision boundaries in score and uncertainty.

FILE is a table with the columns score, uncertainty and label. Its rows are cut
into levels of uncertainty, and each level into bins of score. Each method then
selects rows, with the most recall that it can find at the given --precision:

  st    one threshold on the score
  gmt   a threshold for each level, such that each level has that precision
  mist  one threshold after isotonic regression in each level
  mono  the best thresholds that select no more bins as uncertainty rises
  dp    the best thresholds, by dynamic programming

The precision holds on the fitted rows. A warning says if unseen ones fall short.`,
		Example: `  margincheck boundary docs/examples/scores.csv --precision 0.6 --plot cells.svg
  margincheck boundary train.csv --test test.csv --bins 50 --save boundary.json
  margincheck boundary new.csv --apply boundary.json --predictions selected.csv`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return fail.Invalid("boundary takes one FILE of scores; a second goes after --test")
			}
			return nil
		},
	})
	f := addBoundaryFlags(c)
	c.prepare = func(_ context.Context, args []string) error {
		c.arguments.Set("file", args[0])
		if err := f.check(c); err != nil {
			return err
		}
		err := f.read(c, args[0])
		c.warn(view.Explained(f.reader.Warnings)...)
		return err
	}
	c.run = func(ctx context.Context) (*view.Result, error) {
		if f.apply != "" {
			return f.applyModel()
		}
		return f.fit(ctx, c.drawn())
	}
	return c
}

// precisionBound is written as a JSON number only where that would read back exactly.
var precisionBound = kind[boundary.Bound]{"number", boundary.ParseBound, func(b boundary.Bound) report.Value {
	if x, err := parseNumber(b.String()); err == nil && strconv.FormatFloat(x, 'f', -1, 64) == b.String() {
		return number.value(x)
	}
	return report.Text(b.String())
}}

var boundaryInputFile = inputFile.where(func(path string) bool { return path != "" }, "must name a file")

func addBoundaryFlags(c *command) *boundaryFlags {
	f := &boundaryFlags{study: boundary.Study{Holdout: 0.25, Seed: 1}, settings: boundary.Settings{
		Bound: boundary.Bound{Num: 7, Den: 10}, Scheme: boundary.UncScore,
		Levels: 3, Bins: 20, Methods: boundary.Methods(),
	}}
	s := &f.settings
	addFlag(c, "precision", precisionBound, &s.Bound, "least precision allowed, read exactly: 0.7, 70% or 2/3")
	addFlag(c, "levels", whole, &s.Levels, "levels of uncertainty")
	addFlag(c, "bins", whole, &s.Bins, "score bins in each level")
	addFlag(c, "binning", oneOf(boundary.Schemes()...), &s.Scheme, "unc-score, score-unc or equi-span")
	addFlag(c, "method", listOf(oneOf(boundary.Methods()...)), &s.Methods, "methods to run or apply")
	addForceFlag(c, &s.Force)

	addFlag(c, "holdout", belowOne, &f.study.Holdout, "share of the rows held out from a second fit; 0 for none")
	addFlag(c, "seed", seed, &f.study.Seed, "seed that draws the held-out rows")
	addFlag(c, "test", boundaryInputFile, &f.test, "second table, in place of held-out rows")
	addFlag(c, "save", outputFile, &f.save, "write the boundaries to this JSON file")
	addFlag(c, "apply", boundaryInputFile, &f.apply, "fit nothing, and apply this saved file to the rows")
	addFlag(c, "predictions", outputFile, &f.predictions, "with --apply, write the rows and decisions to this CSV file")

	addFlag(c, "score", word, &f.reader.Score, "column of scores, by name or by number from 1")
	addFlag(c, "uncertainty", word, &f.reader.Uncertainty, "column of uncertainties")
	addFlag(c, "label", word, &f.reader.Label, "column of labels")
	addFlag(c, "positive", word, &f.reader.Positive, "label of the positive class (default: 1, yes or the like)")
	addTableFlags(c.Flags(), &f.reader.Layout)
	c.addOutputFlags("each boundary, and recall against the number of bins,")
	return f
}

// check refuses flags that would be ignored.
func (f *boundaryFlags) check(c *command) error {
	switch {
	case f.apply != "":
		forFitting := []string{"precision", "levels", "bins", "binning", "holdout", "seed", "test", "save", "force"}
		if err := c.refuse("cannot go with --apply, which fits nothing", forFitting...); err != nil {
			return err
		}
	case f.predictions != "":
		return fail.Invalid("--predictions needs --apply; first fit with --save")
	case f.test != "" && c.given("holdout"):
		return fail.Param("holdout", f.study.Holdout, "cannot go with --test; give one or the other")
	case f.test != "":
		c.omit("holdout", "seed")
	}
	return f.settings.Validate()
}

func (f *boundaryFlags) read(c *command, path string) (err error) {
	if f.apply == "" {
		f.study.Rows, f.study.Test, err = f.reader.ToFit(path, f.test)
		return err
	}
	saved, err := file.Load(f.apply)
	if err != nil {
		return err
	}
	if !c.given("method") {
		f.settings.Methods = saved.Model.Methods()
	}
	f.model, err = saved.Model.Only(f.settings.Methods)
	if err == nil {
		f.scores, err = f.reader.ToApply(path, saved.Columns)
	}
	return err
}

func (f *boundaryFlags) fit(ctx context.Context, plotted bool) (*view.Result, error) {
	a, err := boundary.Assess(ctx, f.study, f.settings)
	if err == nil && len(a.Rules) == 0 {
		err = fail.NoAnswer("mono: %s", view.WhyNoMono(a.Fitted))
	}
	var sweep []boundary.Assessment
	if err == nil && plotted {
		sweep, err = boundary.Sweep(ctx, f.study, f.settings, a)
	}
	if err == nil && f.save != "" {
		err = file.Saved{Model: a.Model, Columns: f.reader.Columns}.Save(f.save)
	}
	if err != nil {
		return nil, err
	}
	return view.BoundaryFit(f.study, a, sweep), nil
}

func (f *boundaryFlags) applyModel() (*view.Result, error) {
	r := view.BoundaryApplied(f.model, f.scores, f.model.Evaluate(f.scores.Rows))
	if f.predictions == "" {
		r.Notes = append(r.Notes, "--predictions FILE.csv writes the decision for each row.")
	} else if err := f.scores.WritePredictions(f.predictions, f.model); err != nil {
		return nil, err
	}
	return r, nil
}
