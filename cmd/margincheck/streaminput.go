package main

import (
	"math"
	"strings"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/view"
	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/files/dataset"
	"github.com/margincheck/margincheck/internal/study/lineup"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim/stream"
)

// streamInputFlags say where the rows come from: a file, or the Gaussian model.
type streamInputFlags struct {
	reading     dataset.Options
	readerFlags []string
	preparation lineup.Preparation
	test        float64

	d       int
	horizon float64
}

// addStreamInputFlags must come first, since it takes every flag so far as the reader's.
func addStreamInputFlags(c *command) *streamInputFlags {
	f := &streamInputFlags{test: 0.2, d: 200, horizon: 50}
	f.preparation.Steps = stream.DefaultSteps
	addDataFlags(c.Flags(), &f.reading)
	f.readerFlags = c.flagNames()
	addFlag(c, "preprocess", word, &f.preparation.Steps,
		"steps in order, from centre, standardise, whiten, whiten:K, bias and unit; or none")
	addFlag(c, "test", fraction, &f.test,
		"hold out this share of each class, and report the final error on it; none without this flag or --budget")

	inRange := whole.where(func(d int) bool { return 2 <= d && d <= 1e6 }, "must be from 2 to 1e6")
	addFlag(c, "d", inRange, &f.d, "dimension of a Gaussian stream")
	addHorizonFlag(c, &f.horizon)
	c.Flag("horizon").Usage = "length T of a Gaussian stream, in rows over d"
	return f
}

func (f *streamInputFlags) gaussian(c *command, noise model.Noise) (stream.Source, error) {
	forFiles := append(f.readerFlags, "preprocess", "test", "save-mixture", "rows")
	if err := c.refuse("needs a data file: margincheck stream FILE", forFiles...); err != nil {
		return nil, err
	}
	const maxRows = 1e13 // Counts summed over every shuffle must fit an int64.
	rows := math.Round(f.horizon * float64(f.d))
	if rows < 1 || rows > maxRows {
		return nil, fail.Param("horizon", f.horizon, "at d = %d this is %g rows, and a stream has from 1 to %.0e",
			f.d, rows, maxRows)
	}
	return stream.Gaussian{D: f.d, Rows: int(rows), Noise: noise}, nil
}

func (f *streamInputFlags) load(
	c *command, path string, seed uint64, designs []lineup.Saved,
) (stream.Source, *view.StreamFile, error) {
	if err := c.refuse("is for the Gaussian stream, and cannot go with a data file", "d", "horizon", "m0"); err != nil {
		return nil, nil, err
	}
	holdsOut := c.given("test") || c.given("budget") && !c.given("rows")
	if !holdsOut {
		c.omit("test")
	} else if strings.EqualFold(f.reading.Missing, "mean") {
		err := fail.Param("missing", f.reading.Missing, "takes its means over all the rows, even those held out")
		return nil, nil, fail.Suggest(err, "", "missing drop")
	}
	c.arguments.Set("file", path)
	c.omitUnlessGiven(f.readerFlags...)
	f.reading.Seed = seed
	file, err := dataset.Load(path, f.reading)
	if err != nil {
		return nil, nil, err
	}
	c.warn(view.Explained(file.Notes)...)
	described := &view.StreamFile{Data: file, Path: path, Preprocess: f.preparation.Steps}
	saved, err := lineup.PreparationOf(designs, file)
	switch {
	case c.given("preprocess"):
	case err != nil:
		return nil, nil, err
	case saved.Scaler != nil:
		f.preparation, described.Preprocess = saved, saved.Steps+" as saved in the design"
		c.omit("preprocess") // To give it would fit the steps again.
	}
	if holdsOut {
		split, err := f.preparation.Split(file, f.test, seed)
		return split, described, err
	}
	data, err := f.preparation.Data(file)
	return data, described, err
}
