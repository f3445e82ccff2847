package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
	"github.com/margincheck/margincheck/cmd/margincheck/internal/view"
)

// command does its work in two steps, so that a sweep can check every cell before it computes one.
type command struct {
	*cobra.Command
	// prepare resolves the flags, reads the input and refuses what is wrong with it. It writes nothing.
	prepare func(ctx context.Context, args []string) error
	// run does the work. A result that comes with an error is still shown.
	run func(ctx context.Context) (*view.Result, error)

	format, plot, preview string
	outputs, figures      []string // figures are the files of --plot and --output that take the figure
	layout                view.Layout
	arguments             report.Fields // the params that are no flags, such as the name of a data file
	unused                []string      // the flags that play no part in the result
	inSweep               bool          // its rows go into the table of a sweep
	warnings              []string
	bar                   *progressbar.ProgressBar // nil without a terminal
}

// newCommand returns a command that takes no arguments, unless cmd.Args allows some.
func newCommand(cmd *cobra.Command) *command {
	if cmd.Args == nil {
		cmd.Args = cobra.NoArgs
	}
	c := &command{Command: cmd}
	cmd.RunE = c.runAndShow
	return c
}

// warn records warnings for the JSON, and shows them. A sweep shows those of its cells when it merges them.
func (c *command) warn(warnings ...string) {
	c.warnings = append(c.warnings, warnings...)
	if !c.inSweep {
		for _, warning := range warnings {
			c.tell("warning: " + warning)
		}
	}
}

// compute runs a prepared command, and completes its result.
func (c *command) compute(ctx context.Context) (*view.Result, error) {
	r, err := c.run(ctx)
	if r != nil {
		r.Command = cmp.Or(r.Command, c.Name())
		if r.Params == nil {
			r.Params = c.params()
		}
		c.warn(r.Warnings...)
	}
	return r, err
}

// runAndShow is what a command does when it is typed.
func (c *command) runAndShow(_ *cobra.Command, args []string) error {
	inputs := args
	if strings.Contains(c.Use, "REGEXP") { // Every other argument names a file.
		inputs = nil
	}
	if err := cmp.Or(c.resolveOutputs(), c.checkPaths(inputs...)); err != nil {
		return err
	}
	if err := c.prepare(c.Context(), args); err != nil {
		return err
	}
	c.startProgress()
	r, err := c.compute(c.Context())
	c.clearProgress()
	if r == nil {
		return err
	}
	if _, message := outcome(err); message != "" {
		r.Set("failure", message)
	}
	return cmp.Or(c.write(r), err, verdictErrors[r.Verdict])
}

// tell writes a line that is no part of the result.
func (c *command) tell(message string) {
	c.clearProgress()
	fmt.Fprintln(c.ErrOrStderr(), "margincheck:", report.OneLine(message))
}
