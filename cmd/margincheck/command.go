package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
	"github.com/margincheck/margincheck/cmd/margincheck/internal/view"
)

// command does its work in two steps, so that a sweep can check every cell before it computes one.
type command struct {
	*cobra.Command
	// prepare settles the flags, reads the input and refuses what is wrong with it. It writes nothing.
	prepare func(ctx context.Context, args []string) error
	// run does the work. A result that comes with an error is still shown.
	run func(ctx context.Context) (*view.Result, error)

	format, plot, preview string
	outputs               []string
	layout                view.Layout
	unused                []string // the flags that play no part in the result
	inSweep               bool     // its rows go into the table of a sweep
	warnings              []string
	shown                 int // how many of the warnings are on the screen
	bar                   *progressBar
}

func newCommand(cmd *cobra.Command) *command {
	c := &command{Command: cmd}
	cmd.RunE = c.runAndShow
	return c
}

func (c *command) warn(warnings ...string) { c.warnings = append(c.warnings, warnings...) }

// progress receives the fraction of the work done.
func (c *command) progress(fraction float64) { c.bar.show(fraction) }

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
	c.bar = newProgressBar(c.ErrOrStderr(), c.Name())
	err := c.settleOutputs()
	if err == nil {
		err = c.checkPaths(c.fileArguments(args)...)
	}
	if err == nil {
		err = c.prepare(c.Context(), args)
	}
	if c.showWarnings(); err != nil {
		return err
	}
	r, err := c.compute(c.Context())
	if c.showWarnings(); r == nil {
		return err
	}
	if _, message := outcome(err); message != "" {
		r.Set("failure", message)
	}
	return cmp.Or(c.write(r), err, exitWith(r.Verdict))
}

// fileArguments returns the arguments that name files, which all do but a pattern.
func (c *command) fileArguments(args []string) []string {
	if strings.Contains(c.Use, "REGEXP") {
		return nil
	}
	return args
}

func (c *command) showWarnings() {
	c.bar.clear()
	for _, warning := range c.warnings[c.shown:] {
		c.tell("warning: " + warning)
	}
	c.shown = len(c.warnings)
}

// tell writes a line that is no part of the result.
func (c *command) tell(message string) {
	c.bar.clear()
	fmt.Fprintln(c.ErrOrStderr(), "margincheck:", report.OneLine(message))
}
