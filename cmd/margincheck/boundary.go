package main

import (
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
	"github.com/margincheck/margincheck/internal/boundary"
	"github.com/margincheck/margincheck/internal/boundary/file"
	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/files/table"
)

type boundaryFlags struct {
	settings                       boundary.Settings
	columns                        file.Columns
	layout                         table.Options
	holdout                        float64
	seed                           uint64
	test, save, apply, predictions string
	output                         *outputFlags
}

// boundaryFitFlags play no part when a saved boundary is applied.
var boundaryFitFlags = []string{"precision", "levels", "bins", "binning", "holdout", "seed", "test", "save", "force"}

func boundaryCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "boundary FILE",
		Short: "Fit decision boundaries in score and uncertainty",
		Long: `Fit decision boundaries in score and uncertainty.

FILE is a table with the columns score, uncertainty and label. Each method seeks
the most recall that the bound on precision allows:

  st    one threshold on the score
  gmt   a threshold for each level of uncertainty, which meets the bound alone
  mist  one threshold after isotonic regression in each level
  mono  the best thresholds that select no more bins as uncertainty rises
  dp    the best thresholds

The bound holds on the fitted rows. A warning says if it fails on unseen ones.`,
		Example: `  margincheck boundary docs/examples/scores.csv --precision 0.6 --plot cells.svg
  margincheck boundary train.csv --test test.csv --bins 50 --save boundary.json
  margincheck boundary new.csv --apply boundary.json --predictions selected.csv`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return fail.Invalid("boundary takes one FILE, a table of score, uncertainty and label; a second goes after --test")
			}
			return nil
		},
	}
	f := addBoundaryFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := f.check(cmd, args[0]); err != nil {
			return err
		}
		if f.apply != "" {
			return f.applySaved(cmd, args[0])
		}
		return f.fit(cmd, args[0])
	}
	return cmd
}

// precisionBound is written as a JSON number only where that would read back exactly.
var precisionBound = kind[boundary.Bound]{"number", boundary.ParseBound, func(b boundary.Bound) report.Value {
	if x, err := parseNumber(b.String()); err == nil && strconv.FormatFloat(x, 'f', -1, 64) == b.String() {
		return number.value(x)
	}
	return report.Text(b.String())
}}

var boundaryInputFile = kind[string]{"file", word.parse, report.Text}.where(func(path string) bool { return path != "" }, "must name a file")

func addBoundaryFlags(cmd *cobra.Command) *boundaryFlags {
	f := &boundaryFlags{holdout: 0.25, seed: 1, settings: boundary.Settings{
		Bound: boundary.Bound{Num: 7, Den: 10}, Scheme: boundary.UncScore, Levels: 3, Bins: 20, Methods: boundary.Methods(),
	}}
	s := &f.settings
	addFlag(cmd, "precision", precisionBound, &s.Bound, "least precision allowed, read exactly: 0.7, 70% or 2/3")
	addFlag(cmd, "levels", whole, &s.Levels, "levels of uncertainty")
	addFlag(cmd, "bins", whole, &s.Bins, "score bins in each level")
	addFlag(cmd, "binning", oneOf(boundary.Schemes()...), &s.Scheme, "unc-score, score-unc or equi-span")
	addFlag(cmd, "method", listOf(oneOf(boundary.Methods()...)), &s.Methods, "methods to run or apply")
	addForceFlag(cmd, &s.Force)

	share := number.where(func(x float64) bool { return 0 <= x && x < 1 }, "must be from 0 to below 1")
	addFlag(cmd, "holdout", share, &f.holdout, "share of the rows held out from a second fit; 0 for none")
	addFlag(cmd, "seed", seed, &f.seed, "seed that draws the held-out rows")
	addFlag(cmd, "test", boundaryInputFile, &f.test, "second table, in place of held-out rows")
	addFlag(cmd, "save", outputFile, &f.save, "write the boundaries to this JSON file")
	addFlag(cmd, "apply", boundaryInputFile, &f.apply, "fit nothing, and apply this saved file to the rows")
	addFlag(cmd, "predictions", outputFile, &f.predictions, "with --apply, write the rows and their decisions to this CSV file")

	addFlag(cmd, "score", word, &f.columns.Score, "column of scores, by name or by number from 1")
	addFlag(cmd, "uncertainty", word, &f.columns.Uncertainty, "column of uncertainties")
	addFlag(cmd, "label", word, &f.columns.Label, "column of labels")
	addFlag(cmd, "positive", word, &f.columns.Positive, "label of the positive class (default: the second in order)")
	addTableFlags(cmd.Flags(), &f.layout)
	f.output = addOutputFlags(cmd, "each boundary, and recall against the number of bins,")
	return f
}

// check refuses flags that would be ignored, and outputs that would replace another file of the run.
func (f *boundaryFlags) check(cmd *cobra.Command, path string) error {
	firstGiven := func(names ...string) int { return slices.IndexFunc(names, cmd.Flags().Changed) }
	if i := firstGiven(boundaryFitFlags...); i >= 0 && f.apply != "" {
		return fail.Invalid("--%s cannot go with --apply, which fits nothing", boundaryFitFlags[i])
	}
	if f.predictions != "" && f.apply == "" {
		return fail.Invalid("--predictions needs --apply; first fit with --save")
	}
	if f.test != "" && firstGiven("holdout") >= 0 {
		return fail.Param("holdout", f.holdout, "cannot go with --test; give one or the other")
	}
	files := []string{path, f.test, f.apply}
	for _, out := range [][2]string{{"save", f.save}, {"predictions", f.predictions}, {"plot", f.output.plot}} {
		if err := spareFiles(out[0], out[1], files...); err != nil {
			return err
		}
		files = append(files, out[1])
	}
	return f.settings.Validate()
}

func boundaryParams(cmd *cobra.Command, path string, omit ...string) []report.Field {
	file := report.Field{Name: "file", Value: report.Text(path)}
	return append([]report.Field{file}, params(cmd, slices.Concat(omit, []string{"save", "predictions"})...)...)
}
