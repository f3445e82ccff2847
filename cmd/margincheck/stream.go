package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/view"
	"github.com/margincheck/margincheck/internal/catalog"
	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/study/forecast"
	"github.com/margincheck/margincheck/internal/study/lineup"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim/stream"
)

const maxPrices = 2000

type streamFlags struct {
	*problemFlags
	input      *streamInputFlags
	policies   []string
	comparison view.Comparison
	lineup     lineup.Lineup

	// These need a model of the rows.
	forecast          bool
	save, saveMixture string
	model             forecast.Model
}

func streamCommand() *command {
	c := newCommand(&cobra.Command{
		Use:   "stream [FILE]",
		Short: "Compare query policies on your own data, or on a Gaussian stream",
		Long: `Compare query policies on your own data, or on a Gaussian stream.

Each policy sees every row once, in shuffled order, and pays Δ for each label and
1 for each mistake on the other rows. A policy named without its parameter is
tuned on other shuffles. The policy "all" is in every table.

--forecast puts an ODE's cost beside the measured one, from a Gaussian mixture
fitted to the rows. The policy "designed" is the schedule optimised on that ODE.
With --rows the file is a small labelled sample of a longer stream, and the table
is a forecast for that stream, with intervals.

FILE is a table (CSV, TSV), libsvm text, npy, npz or idx, gzipped or not, or a
folder of images with a sub-folder for each class. Without it the rows are Gaussian.`,
		Example: `  margincheck stream pneumonia.npz --delta 0.2 --eta 2 --plot costs.png
  margincheck stream pneumonia.npz --delta 0.2 --eta 2 --forecast --policy baselines --policy designed
  margincheck stream pneumonia.npz --test 0.2 --budget 0.1 --policy inner --policy random@perceptron:1
  margincheck stream pilot.csv --rows 3000 --delta 0.2 --eta 2 --save design.json
  margincheck stream wdbc.data --label 2 --ignore 1 --policy k-over-t --policy bbq
  margincheck stream data.csv --policy 'expr:abs(margin) < 0.4/t' --policy halving
  margincheck stream --eta 2 --policy k-over-t --policy myopic-cost`,
		Args: cobra.MaximumNArgs(1),
	})
	f := &streamFlags{input: addStreamInputFlags(c), problemFlags: addLearnerFlags(c)}
	c.Flag("q0").Usage += "; the perceptron starts at 0 unless this is given"
	c.Flag("m0").Usage += ", for a Gaussian stream"
	c.Flag("label-noise").Usage += ", for a Gaussian stream"
	f.comparison.Deltas = []float64{0.1}
	o := &f.comparison.Options
	*o = stream.Options{Shuffles: 20, TuningShuffles: 10, Progress: c.progress}
	c.Flags().StringArrayVar(&f.policies, "policy", nil,
		"a query policy, tuned if it has no parameter; repeat the flag for more. Put NAME= before one to name it, "+
			"or @RULE[:ETA] after it for a learner of its own. The policies are "+
			"baselines (the default) designed "+policyForms(catalog.Plain|catalog.Memory)+" "+
			policyForms(catalog.SecondOrder)+"; and only without a file, "+policyForms(catalog.Oracle))
	share := number.where(func(x float64) bool { return 0 < x && x <= 1 }, "must be above 0 and at most 1")
	addFlag(c, "delta", listOf(number), &f.comparison.Deltas, "prices Δ1,Δ2,… of a label, where a mistake costs 1")
	addFlag(c, "budget", share, &o.Budget, "stop every policy at this share of the labels, and rank by the final error")
	addFlag(c, "shuffles", whole, &o.Shuffles, "number of shuffles that are reported")
	addFlag(c, "tuning-shuffles", whole, &o.TuningShuffles, "number of other shuffles on which parameters are chosen")
	addFlag(c, "rows", atLeast(1), &f.comparison.StreamRows,
		"design for a stream of this many rows, of which the file is a labelled pilot, and forecast its cost")
	c.Flags().BoolVar(&f.forecast, "forecast", false, "add each policy's cost by the ODE of a fitted mixture")
	addFlag(c, "save", outputFile, &f.save, "write the design to this JSON file, with its learner and its scaler")
	addFlag(c, "save-mixture", outputFile, &f.saveMixture, "write the fitted mixture to this JSON file, for --mixture")
	addForceFlag(c, &o.Force)
	addRandomFlags(c, &o.Seed, &o.Workers)
	c.addOutputFlags("the cumulative cost, queries and mistakes")
	c.prepare = func(ctx context.Context, args []string) error { return f.prepare(ctx, c, args) }
	c.run = func(ctx context.Context) (*view.Result, error) { return f.run(ctx, c) }
	return c
}

func (f *streamFlags) prepare(ctx context.Context, c *command, args []string) error {
	o := &f.comparison.Options
	if err := f.resolveMode(c); err != nil {
		return err
	}
	designs, err := lineup.SavedDesigns(f.policies)
	if err != nil {
		return err
	}
	fixedStart := designs != nil && f.useDesignFlags(c, designs[0].Design)
	if err := f.openSource(c, args, designs); err != nil {
		return err
	}
	f.lineup, err = lineup.New(ctx, lineup.Request{
		Source: f.comparison.Source, Rows: f.comparison.StreamRows, Policies: f.policies, Deltas: f.comparison.Deltas,
		Problem: f.Problem, Setting: f.setting, CustomaryStart: !c.given("q0") && !fixedStart,
	})
	if err != nil {
		return err
	}
	f.comparison.Labels = f.lineup.Labels
	o.Learner, f.Q0 = f.lineup.Learner, f.lineup.Learner.Q0
	if slices.ContainsFunc(f.lineup.Contests[0].Families, func(family stream.Family) bool {
		return cmp.Or(family.Method.Learner, &o.Learner).Q0 != f.Q0
	}) {
		c.omit("q0") // No one value repeats the run.
	}
	c.warn(f.lineup.Warnings...)
	onSource := *o
	if f.comparison.StreamRows > 0 { // No epoch is run on a pilot, so its size limits neither the budget nor the work.
		onSource.Budget, onSource.Force = 0, true
	}
	return cmp.Or(f.checkForecasting(c), stream.Validate(f.comparison.Source, f.lineup.Contests, onSource))
}

// resolveMode refuses the flags that cannot go together, and fills in the
// defaults that depend on other flags, so that the report repeats the run.
func (f *streamFlags) resolveMode(c *command) error {
	c.omitUnlessGiven("budget", "rows")
	switch prices := len(f.comparison.Deltas); {
	case prices > maxPrices:
		return fail.Invalid("--delta takes at most %d prices, and has %d", maxPrices, prices)
	case prices > 1 && c.given("budget"):
		return fail.Invalid("--budget ranks by the error, which no price changes, so give at most one --delta")
	}
	if f.comparison.StreamRows > 0 {
		unlessGiven(c, "policy", &f.policies, []string{lineup.Designed, "random"})
		return c.refuse("cannot go with --rows, which forecasts a stream and runs no epoch on the pilot",
			"test", "shuffles", "tuning-shuffles")
	}
	unlessGiven(c, "policy", &f.policies, catalog.Baselines())
	return nil
}

func (f *streamFlags) openSource(c *command, args []string, designs []lineup.Saved) error {
	p, err := catalog.WithSetting(model.Problem{}, catalog.Setting{LabelNoise: f.setting.LabelNoise})
	switch {
	case err != nil:
	case len(args) == 0:
		f.comparison.Source, err = f.input.gaussian(c, p.Noise)
	default:
		f.comparison.Source, f.comparison.File, err = f.input.load(c, args[0], f.comparison.Options.Seed, designs)
	}
	return err
}

// run returns the table even if a file cannot be made.
func (f *streamFlags) run(ctx context.Context, c *command) (*view.Result, error) {
	if err := f.fitAndDesign(ctx, c); err != nil {
		return nil, err
	}
	r, err := f.compare(ctx)
	if err != nil {
		return nil, err
	}
	return r, f.saveFiles(r)
}

// compare measures the policies on the source or, if that is a pilot, forecasts them.
func (f *streamFlags) compare(ctx context.Context) (_ *view.Result, err error) {
	v := &f.comparison
	if v.StreamRows > 0 {
		if v.Results, err = f.model.FromPilot(ctx, v.Source.(stream.Data), f.lineup.Contests, v.Options); err != nil {
			return nil, err
		}
		r := view.Pilot(*v)
		r.Warnings = lineup.Warnings(slices.Concat(v.Results...), 0)
		return r, nil
	}
	v.Results, err = stream.Compare(ctx, v.Source, f.lineup.Contests, v.Options)
	if err == nil && f.forecast {
		v.Forecasts, err = f.model.Forecasts(ctx, v.Results, v.Deltas, v.Options.Workers)
	}
	if err != nil {
		return nil, err
	}
	r := view.Stream(*v)
	rows, _ := v.Source.Shape()
	r.Warnings = lineup.Warnings(slices.Concat(v.Results...), rows)
	for i, forecasts := range v.Forecasts {
		for k, forecast := range forecasts {
			if forecast.Err != nil {
				r.Warnings = append(r.Warnings, fmt.Sprintf("at Δ = %g there is no forecast for %s: %v",
					v.Deltas[i], v.Results[i][k].Method.Name, forecast.Err))
			}
		}
	}
	return r, nil
}
