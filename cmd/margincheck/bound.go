package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/view"
	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/study/coverage"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/theory/bounds"
)

var boundRisk = kind[float64]{"number", func(text string) (float64, error) {
	top, bottom, isFraction := strings.Cut(text, "/")
	if !isFraction {
		bottom = "1"
	}
	mistakes, topErr := parseNumber(top)
	samples, bottomErr := parseNumber(bottom)
	if topErr != nil || bottomErr != nil || samples <= 0 {
		return 0, errors.New("must be a number, or a fraction such as 7/300")
	}
	return mistakes / samples, nil
}, number.value}

func boundCommand() *command {
	c := newCommand(&cobra.Command{
		Use:   "bound",
		Short: "Solve PAC and Hoeffding bounds for n, ε or the tail probability",
		Long: `With probability at least 1 − tail, the risk R of a classifier is below R̂ + ε,
where R is its chance of a mistake, and R̂ its share of mistakes on n fresh
samples. Give two of --n, --epsilon and --tail, and the third is solved for.`,
		Example: `  margincheck bound --n 100 --epsilon 0.1
  margincheck bound --epsilon 0.01 --tail 0.05 --class-size 1e6 --two-sided
  margincheck bound --n 300 --tail 0.05 --risk 7/300`,
	})
	q := view.BoundRow{Bound: bounds.Bound{ClassSize: 1, Risk: 0.5}}
	addFlag(c, "n", whole, &q.N, "number of samples, up to 1e12")
	addFlag(c, "epsilon", number, &q.Epsilon, "gap ε between the true and the observed risk")
	addFlag(c, "tail", number, &q.Tail, "probability δ that the bound fails, down to 1e-300")
	atLeastOne := number.where(func(size float64) bool { return size >= 1 }, "must be a whole number from 1 to 1e300")
	addFlag(c, "class-size", atLeastOne, &q.ClassSize, "number of classifiers that the bound covers at once")
	addFlag(c, "risk", boundRisk, &q.Risk, "risk, true or observed, at which the sharper bounds are taken")
	c.Flags().BoolVar(&q.TwoSided, "two-sided", false, "bound |R − R̂|")
	// Those who type the δ of PAC learning are pointed to its flag.
	never := word.where(func(string) bool { return false }, "is the price of a label; the PAC δ is --tail")
	addFlag(c, "delta", never, new(string), "")
	c.Flag("delta").Hidden = true
	c.addOutputFlags("")
	c.AddCommand(boundCoverageCommand().Command)

	var missing []string
	c.prepare = func(context.Context, []string) error {
		missing = slices.DeleteFunc([]string{"n", "epsilon", "tail"}, c.given)
		if len(missing) != 1 {
			return fail.Invalid("give exactly two of --n, --epsilon and --tail, such as --n 1000 --tail 0.05")
		}
		c.omit(missing...)
		return nil
	}
	c.run = func(ctx context.Context) (*view.Result, error) {
		var rows []view.BoundRow
		for _, method := range bounds.Methods() {
			row := solveBound(ctx, q, method, missing[0])
			if row.Err != nil && !errors.Is(row.Err, model.ErrNoAnswer) {
				return nil, row.Err
			}
			rows = append(rows, row)
		}
		if !slices.ContainsFunc(rows, func(row view.BoundRow) bool { return row.Err == nil }) {
			return nil, fmt.Errorf("%s: %w", rows[0].Method, rows[0].Err)
		}
		return view.Bounds(rows, missing[0]), nil
	}
	return c
}

// solveBound fills in the missing number of a row.
func solveBound(ctx context.Context, row view.BoundRow, method bounds.Method, missing string) view.BoundRow {
	row.Method = method
	switch b := row.Bound; missing {
	case "n":
		n, err := b.Samples(ctx, row.Epsilon, row.Tail)
		row.N, row.Err = int(n), err
	case "epsilon":
		row.Epsilon, row.Err = b.Epsilon(int64(row.N), row.Tail)
	default:
		row.Tail, row.Err = b.Tail(int64(row.N), row.Epsilon)
	}
	// Rounding the mistakes down would give a bound that is too tight.
	mistakes := math.Round(float64(row.N) * row.Risk)
	if method == bounds.ClopperPearson && missing != "n" && row.Err == nil && mistakes/float64(row.N) != row.Risk {
		row.Err = fail.NoAnswer("an observed risk of %g is no whole number of mistakes in %d samples; "+
			"give --risk as a fraction, such as %.0f/%[2]d", row.Risk, row.N, mistakes)
	}
	return row
}

func boundCoverageCommand() *command {
	c := newCommand(&cobra.Command{
		Use:   "coverage",
		Short: "Measure the coverage and looseness of the bounds on students of SGD",
		Example: `  margincheck bound coverage
  margincheck bound coverage --policy all --horizon 100 --dims 10,100 --n 50,5000 --flip 0.1`,
	})
	f, horizon := addProblemFlags(c, "inner:1"), 10.0
	o := coverage.Options{
		Dims: []int{10, 100, 1000}, Sizes: []int{100, 1000, 10000}, Tail: 0.05, Sim: sim.Options{Runs: 2000},
	}
	addEngineFlags(c, &o.Sim)
	addHorizonFlag(c, &horizon)
	addFlag(c, "dims", listOf(whole), &o.Dims, "dimensions D1,D2,…")
	addFlag(c, "n", listOf(whole), &o.Sizes, "sizes N1,N2,… of the test sets")
	addFlag(c, "tail", number, &o.Tail, "probability δ that a bound may fail")
	addFlag(c, "flip", number, &o.Flip, "probability that a test label is flipped")
	addFlag(c, "runs", whole, &o.Sim.Runs, "number of students at each dimension")
	c.addOutputFlags("")

	c.prepare = func(ctx context.Context, _ []string) error {
		if err := f.resolve(ctx, c, horizon); err != nil {
			return err
		}
		o.Problem, o.Sim.Times, o.Sim.Progress = f.Problem, []float64{horizon}, nil // Progress counts the rows.
		plans, err := o.Plans()
		recordPlans(&o.Sim, plans...)
		return err
	}
	c.run = func(ctx context.Context) (*view.Result, error) {
		rows, err := coverage.Run(ctx, o, c.progress)
		if err != nil {
			return nil, err
		}
		return view.Coverage(f.named(), o, rows), nil
	}
	return c
}
