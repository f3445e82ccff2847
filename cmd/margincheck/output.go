package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/chart"
	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/files"
)

// outputFlags say where a result goes.
type outputFlags struct {
	format string
	plot   string
}

// outputFile is the kind of a flag that names a file to write. It is checked
// before any work is done.
var outputFile = kind[string]{"file", func(path string) (string, error) {
	if err := files.Check(path); err != nil {
		return "", fmt.Errorf("cannot be written: %w", err)
	}
	return path, nil
}, report.Text}

var plotFile = kind[string]{"file", func(path string) (string, error) {
	if _, err := chart.Format(path); err != nil {
		return "", err
	}
	return outputFile.parse(path)
}, report.Text}

// spareFiles refuses a flag's output file, if it has one, that is among the others of a run.
func spareFiles(flag, output string, others ...string) error {
	existing, _ := os.Stat(output)
	for _, other := range others {
		info, _ := os.Stat(other)
		if output != "" && (filepath.Clean(output) == filepath.Clean(other) || os.SameFile(existing, info)) {
			return fail.Param(flag, output, "would replace %s, another file of this run", other)
		}
	}
	return nil
}

// addOutputFlags adds --format and, given a description of the plot, --plot.
func addOutputFlags(cmd *cobra.Command, plotShows string) *outputFlags {
	f := &outputFlags{format: "table"}
	addFlag(cmd, "format", oneOf(report.Formats()...), &f.format, "output: "+strings.Join(report.Formats(), ", "))
	if plotShows != "" {
		addFlag(cmd, "plot", plotFile, &f.plot, "draw "+plotShows+" in this .svg, .png or .pdf file")
	}
	return f
}

// emit writes the report and then, if it was asked for, the figure.
func (f *outputFlags) emit(cmd *cobra.Command, r report.Report, figure func() chart.Figure) error {
	r.Command = cmp.Or(r.Command, cmd.Name())
	if err := r.Write(cmd.OutOrStdout(), f.format); err != nil {
		return fmt.Errorf("cannot write the result: %w", err)
	}
	if f.plot == "" {
		return nil
	}
	return chart.Save(f.plot, figure())
}

const warningPrefix = "margincheck: warning: "

func warn(cmd *cobra.Command, warnings ...string) {
	for _, warning := range warnings {
		fmt.Fprintln(cmd.ErrOrStderr(), warningPrefix+report.OneLine(warning))
	}
}

// progress returns a function that shows the fraction of work done, on a
// terminal only, and one that clears the bar. Call that before printing.
func progress(cmd *cobra.Command) (show func(fraction float64), clear func()) {
	file, ok := cmd.ErrOrStderr().(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) {
		return func(float64) {}, func() {}
	}
	const ticks = 1000
	bar := progressbar.NewOptions(ticks,
		progressbar.OptionSetWriter(file), progressbar.OptionSetDescription(cmd.Name()),
		progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
	// A bar that cannot be drawn is no reason to stop the work.
	shown := -1
	return func(fraction float64) {
		if tick := int(min(fraction*ticks, ticks-1)); tick != shown {
			shown = tick
			_ = bar.Set(tick)
		}
	}, func() { _ = bar.Finish() }
}
