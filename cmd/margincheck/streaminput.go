package main

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
	"github.com/margincheck/margincheck/cmd/margincheck/internal/view"
	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/files/dataset"
	"github.com/margincheck/margincheck/internal/study/lineup"
	"github.com/margincheck/margincheck/sim/stream"
)

// streamInputFlags say where the rows come from: a file, or the Gaussian model.
type streamInputFlags struct {
	reading     dataset.Options
	readerFlags []string
	preprocess  string

	d       int
	horizon float64
}

// streamInput is a source of rows, with what a report says about it.
type streamInput struct {
	source      stream.Source
	heading     string
	summary     report.Value
	params      []report.Field
	unusedFlags []string
}

func addStreamInputFlags(cmd *cobra.Command) *streamInputFlags {
	f := &streamInputFlags{preprocess: stream.DefaultSteps, d: 200, horizon: 50}
	readers := pflag.NewFlagSet("", pflag.ContinueOnError)
	addDataFlags(readers, &f.reading)
	readers.VisitAll(func(flag *pflag.Flag) { f.readerFlags = append(f.readerFlags, flag.Name) })
	cmd.Flags().AddFlagSet(readers)
	addFlag(cmd, "preprocess", word, &f.preprocess, "steps in order, from centre, standardise, whiten, whiten:K, bias and unit; or none")

	inRange := whole.where(func(d int) bool { return 2 <= d && d <= 1e6 }, "must be from 2 to 1e6")
	addFlag(cmd, "d", inRange, &f.d, "dimension of a Gaussian stream")
	addHorizonFlag(cmd, &f.horizon)
	cmd.Flags().Lookup("horizon").Usage = "length T of a Gaussian stream, in rows over d"
	return f
}

func (f *streamInputFlags) open(cmd *cobra.Command, args []string, seed uint64) (streamInput, error) {
	unused, reason := append(slices.Clone(f.readerFlags), "preprocess"), "needs a data file: margincheck stream FILE"
	if len(args) == 1 {
		unused, reason = []string{"d", "horizon", "m0"}, "is for the Gaussian stream, and cannot go with a data file"
	}
	if i := slices.IndexFunc(unused, cmd.Flags().Changed); i >= 0 {
		return streamInput{}, fail.Invalid("--%s %s", unused[i], reason)
	}
	var input streamInput
	var err error
	if len(args) == 1 {
		input, err = f.load(cmd, args[0], seed)
	} else {
		input, err = f.gaussian()
	}
	input.unusedFlags = append(unused, slices.DeleteFunc(slices.Clone(f.readerFlags), cmd.Flags().Changed)...)
	return input, err
}

func (f *streamInputFlags) gaussian() (streamInput, error) {
	const maxRows = 1e13 // Counts summed over every shuffle must fit an int64.
	rows := math.Round(f.horizon * float64(f.d))
	if rows < 1 || rows > maxRows {
		return streamInput{}, fail.Param("horizon", f.horizon, "at d = %d this is %g rows, and a stream has from 1 to %.0e", f.d, rows, maxRows)
	}
	return streamInput{
		source:  stream.Gaussian{D: f.d, Rows: int(rows)},
		heading: fmt.Sprintf("A Gaussian stream, drawn afresh for each shuffle: %s, d = %d, T = %g", plural(int(rows), "row"), f.d, f.horizon),
		summary: report.Object(streamShape("gaussian", int(rows), f.d, f.d)...),
	}, nil
}

func (f *streamInputFlags) load(cmd *cobra.Command, path string, seed uint64) (streamInput, error) {
	f.reading.Seed = seed
	file, err := dataset.Load(path, f.reading)
	if err != nil {
		return streamInput{}, err
	}
	warn(cmd, view.Explained(file.Notes)...)
	data, err := lineup.Data(file, f.preprocess)
	if err != nil {
		return streamInput{}, err
	}
	counts := file.Counts()
	classes := report.Table{Columns: []string{"name", "rows"}}
	for k, name := range file.ClassNames {
		classes.Add(report.Text(name), report.Int(counts[k]))
	}
	return streamInput{
		source: data,
		heading: fmt.Sprintf("%s: %d rows of %s; %d of class %s and %d of class %s. Preprocessing: %s, which gives d = %d and T = %.3g",
			filepath.Base(path), file.Rows, plural(file.Features, "feature"), counts[0], file.ClassNames[0], counts[1], file.ClassNames[1],
			f.preprocess, data.Features, float64(file.Rows)/float64(data.Features)),
		summary: report.Object(append(streamShape(file.Format, file.Rows, file.Features, data.Features),
			report.Field{Name: "classes", Value: classes.Objects()})...),
		params: []report.Field{{Name: "file", Value: report.Text(path)}},
	}, nil
}

// streamShape describes the data. Preprocessing can make d differ from the number of features.
func streamShape(format string, rows, features, d int) []report.Field {
	return []report.Field{
		{Name: "format", Value: report.Text(format)}, {Name: "rows", Value: report.Int(rows)},
		{Name: "features", Value: report.Int(features)}, {Name: "d", Value: report.Int(d)},
	}
}
