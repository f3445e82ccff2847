package main

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
	"github.com/margincheck/margincheck/cmd/margincheck/internal/view"
	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/files/dataset"
	"github.com/margincheck/margincheck/internal/study/lineup"
	"github.com/margincheck/margincheck/model/catalog"
	"github.com/margincheck/margincheck/sim/stream"
)

func streamCommand() *command {
	c := newCommand(&cobra.Command{
		Use:   "stream [FILE]",
		Short: "Compare query policies on your own data, or on a Gaussian stream",
		Long: `Compare query policies on your own data, or on a Gaussian stream.

Each policy makes one pass over shuffles of the rows, paying Δ for each label and
1 for each mistake on the other rows. A policy named without its parameter is
tuned on other shuffles. The policy "all" is in every table.

FILE is a table (CSV, TSV), libsvm text, npy, npz or idx, gzipped or not, or a
folder of images with a sub-folder for each class. Without it the rows are Gaussian.`,
		Example: `  margincheck stream pneumonia.npz --delta 0.2 --eta 2 --plot costs.png
  margincheck stream wdbc.data --label 2 --ignore 1 --policy k-over-t --policy bbq
  margincheck stream data.csv --policy 'expr:abs(margin) < 0.4/t' --policy halving
  margincheck stream --eta 2 --policy k-over-t --policy myopic-cost`,
		Args: cobra.MaximumNArgs(1),
	})
	input, f := addStreamInputFlags(c), addLearnerFlags(c)
	c.Flag("q0").Usage += "; the perceptron starts at 0 unless this is given"
	c.Flag("m0").Usage += ", for a Gaussian stream"
	comparison := view.Comparison{Deltas: []float64{0.1}, Options: stream.Options{Shuffles: 20, TuningShuffles: 10, Progress: c.progress}}
	o := &comparison.Options
	var policies []string
	c.Flags().StringArrayVar(&policies, "policy", nil,
		"a query policy, tuned if it has no parameter; repeat the flag for more (default: every first-order baseline): "+
			strings.Join(catalog.Policies(), " "))
	addFlag(c, "delta", listOf(number), &comparison.Deltas, "prices Δ1,Δ2,… of a label, where a mistake costs 1")
	addFlag(c, "shuffles", whole, &o.Shuffles, "number of shuffles that are reported")
	addFlag(c, "tuning-shuffles", whole, &o.TuningShuffles, "number of other shuffles on which parameters are chosen")
	addForceFlag(c, &o.Force)
	addRandomFlags(c, &o.Seed, &o.Workers)
	c.addOutputFlags("the cumulative cost, queries and mistakes")

	var contests []stream.Contest
	c.prepare = func(ctx context.Context, args []string) (err error) {
		if err := f.settleLearner(0); err != nil {
			return err
		}
		if err := f.Only("stream", 0); err != nil {
			return err
		}
		// Defaults that depend on other flags are filled in, so that the report repeats the run.
		if lineup.StartsAtZero(f.Rule) && !c.given("q0") {
			f.Q0 = 0
		}
		if policies == nil {
			policies = lineup.FirstOrder()
		}
		o.Learner = stream.Learner{Rule: f.Rule, Eta: f.Eta, Q0: f.Q0, M0: f.M0}
		if len(args) == 0 {
			comparison.Source, err = input.gaussian(c)
		} else {
			comparison.Source, comparison.File, err = input.load(c, args[0], o.Seed)
		}
		if err != nil {
			return err
		}
		rows, d := comparison.Source.Shape()
		var warnings []string
		if contests, warnings, err = lineup.Contests(ctx, policies, comparison.Deltas, o.Learner, float64(rows)/float64(d)); err != nil {
			return err
		}
		if err = stream.Validate(comparison.Source, contests, *o); err == nil {
			c.warn(warnings...)
		}
		return err
	}
	c.run = func(ctx context.Context) (_ *view.Result, err error) {
		if comparison.Results, err = stream.Compare(ctx, comparison.Source, contests, *o); err != nil {
			return nil, err
		}
		r := view.Stream(comparison)
		if comparison.File != nil {
			r.Params = append([]report.Field{textParam("file", comparison.File.Path)}, c.params()...)
		}
		return r, nil
	}
	return c
}

// streamInputFlags say where the rows come from: a file, or the Gaussian model.
type streamInputFlags struct {
	reading     dataset.Options
	readerFlags []string
	preprocess  string

	d       int
	horizon float64
}

// addStreamInputFlags must come first, since it takes every flag so far as the reader's.
func addStreamInputFlags(c *command) *streamInputFlags {
	f := &streamInputFlags{preprocess: stream.DefaultSteps, d: 200, horizon: 50}
	addDataFlags(c.Flags(), &f.reading)
	f.readerFlags = c.flagNames()
	addFlag(c, "preprocess", word, &f.preprocess, "steps in order, from centre, standardise, whiten, whiten:K, bias and unit; or none")

	inRange := whole.where(func(d int) bool { return 2 <= d && d <= 1e6 }, "must be from 2 to 1e6")
	addFlag(c, "d", inRange, &f.d, "dimension of a Gaussian stream")
	addHorizonFlag(c, &f.horizon)
	c.Flag("horizon").Usage = "length T of a Gaussian stream, in rows over d"
	return f
}

func (f *streamInputFlags) gaussian(c *command) (stream.Source, error) {
	if err := c.refuse("needs a data file: margincheck stream FILE", append(f.readerFlags, "preprocess")...); err != nil {
		return nil, err
	}
	const maxRows = 1e13 // Counts summed over every shuffle must fit an int64.
	rows := math.Round(f.horizon * float64(f.d))
	if rows < 1 || rows > maxRows {
		return nil, fail.Param("horizon", f.horizon, "at d = %d this is %g rows, and a stream has from 1 to %.0e", f.d, rows, maxRows)
	}
	return stream.Gaussian{D: f.d, Rows: int(rows)}, nil
}

func (f *streamInputFlags) load(c *command, path string, seed uint64) (stream.Source, *view.StreamFile, error) {
	if err := c.refuse("is for the Gaussian stream, and cannot go with a data file", "d", "horizon", "m0"); err != nil {
		return nil, nil, err
	}
	c.omit(slices.DeleteFunc(f.readerFlags, c.given)...)
	f.reading.Seed = seed
	file, err := dataset.Load(path, f.reading)
	if err != nil {
		return nil, nil, err
	}
	c.warn(view.Explained(file.Notes)...)
	data, err := lineup.Data(file, f.preprocess)
	return data, &view.StreamFile{Data: file, Path: path, Preprocess: f.preprocess}, err
}
