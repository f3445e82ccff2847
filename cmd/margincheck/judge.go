package main

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/view"
	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/files/runs"
	"github.com/margincheck/margincheck/internal/files/table"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/verify"
)

// judgeFlags hold what the command judge is asked, and the runs that it has read.
type judgeFlags struct {
	*problemFlags
	problemFlagNames []string
	hasProblem       bool

	paths      []string
	read       runs.Options
	limit      string // the name of its file
	limitError float64
	resolution float64

	series []verify.Series
}

func judgeCommand() *command {
	c := newCommand(&cobra.Command{
		Use:   "judge FILE...",
		Short: "Test whether the runs of your own simulation concentrate as d grows",
		Long: `Test whether the runs of your own simulation concentrate as d grows.

Each FILE is a table with a row for each run and time. Its columns are the
dimension d, the time t, optionally run, and any quantities by name.

The runs are compared with your own limit if you give --limit, and with our ODE
if you give any flag of a problem, such as --rule. With neither, their limit is
extrapolated. The exit status is 0 for a pass, 1 for a failure, 2 for bad input,
and 3 if the runs cannot tell.`,
		Example: `  margincheck judge runs.csv --limit ode.csv --plot distance.svg
  margincheck judge runs.csv --rule hinge --policy all
  margincheck judge runs.csv`,
		Args: cobra.MinimumNArgs(1),
	})
	f := &judgeFlags{problemFlags: addProblemFlags(c, "inner:1"), limitError: 1e-6}
	f.addInputFlags(c)
	f.addNetworkFlags(c)
	f.problemFlagNames = c.flagNames()
	c.needsODE()
	addFlag(c, "limit", inputFile, &f.limit, "table of your own limit, with t and the quantities of the runs")
	addFlag(c, "limit-error", belowOne, &f.limitError, "relative numerical error of the values in --limit")
	addResolutionFlag(c, &f.resolution)
	addFlag(c, "times", listOf(number), &f.read.Times, "times T1,T2,… to judge (default all)")
	c.Flags().StringSliceVar(&f.read.Ignore, "ignore", nil, "names of columns or quantities to leave out")
	addTableFlags(c.Flags(), &f.read.Table)
	c.addOutputFlags("the distance from the limit against d")

	c.prepare = func(ctx context.Context, args []string) error {
		f.paths = args
		c.arguments.Set("file", strings.Join(args, ","))
		return f.resolve(ctx, c)
	}
	c.run = f.judge
	return c
}

// resolve reads the runs, and makes sure that all of them have a limit or none has.
func (f *judgeFlags) resolve(ctx context.Context, c *command) error {
	series, notes, err := runs.Read(f.paths, f.read)
	if err != nil {
		return err
	}
	c.warn(notes...)
	f.series, f.hasProblem = series, slices.ContainsFunc(f.problemFlagNames, c.given)
	if f.limit == "" {
		err = c.refuse("needs --limit", "limit-error")
	} else {
		// The other options of a table describe the files of the runs.
		options := runs.Options{Ignore: f.read.Ignore, Table: table.Options{Encoding: f.read.Table.Encoding}}
		notes, err = runs.SetLimits(series, f.limit, f.limitError, options)
		c.warn(notes...)
	}
	if err != nil {
		return err
	}
	var known []string
	if f.hasProblem {
		if err := f.problemFlags.resolve(ctx, c, series[len(series)-1].T); err != nil {
			return err
		}
		for _, q := range f.Quantities() {
			known = append(known, f.QuantityName(q))
		}
		if slices.ContainsFunc(series, func(s verify.Series) bool { return s.Name == model.Cost.String() }) {
			// The regret that simulate writes is the cost less a constant.
			f.series = slices.DeleteFunc(series, func(s verify.Series) bool {
				return s.Name == "regret" && s.Limit == nil
			})
		}
	} else {
		c.omit(f.problemFlagNames...)
	}
	return f.requireLimits(known)
}

func (f *judgeFlags) requireLimits(known []string) error {
	i := slices.IndexFunc(f.series, func(s verify.Series) bool {
		return s.Limit == nil && !slices.Contains(known, s.Name)
	})
	if i < 0 || !f.hasProblem && f.limit == "" {
		return nil
	}
	name, why := f.series[i].Name, f.limit+" does not have it"
	if f.hasProblem {
		why = "the ODE knows only " + strings.Join(known, ", ")
	}
	err := fail.Invalid("the quantity %s has no limit: %s", table.Quote(name), why)
	return fail.Suggest(err, "to leave it out", "ignore "+name)
}

func (f *judgeFlags) judge(ctx context.Context) (_ *view.Result, err error) {
	var study verify.Study
	var limits []string
	if f.limit != "" {
		limits = append(limits, "the limit in "+f.limit)
	}
	if f.hasProblem {
		limits = append(limits, "the ODE of "+f.named().String())
		study, err = verify.JudgeProblem(ctx, f.Problem, f.series, f.resolution, 0)
	} else {
		study, err = verify.Judge(f.series, f.resolution, 0)
	}
	if err != nil {
		return nil, err
	}
	against := "extrapolated to d = ∞"
	if limits != nil {
		against = "against " + strings.Join(limits, " and ")
	}
	return view.Study("The runs in "+strings.Join(f.paths, ", ")+", "+against, study), nil
}
