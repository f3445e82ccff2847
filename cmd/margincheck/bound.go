package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/bounds"
)

// boundRequest is two of n, ε and the tail, and the name of the third.
type boundRequest struct {
	bounds.Bound
	n             int
	epsilon, tail float64
	missing       string
}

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

func boundCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "bound",
		Short: "Solve PAC and Hoeffding bounds for n, ε or the tail probability",
		Long: `With probability at least 1 − tail, the risk R of a classifier is below R̂ + ε,
where R̂ is its risk on n fresh samples. Give two of --n, --epsilon and --tail.`,
		Example: `  margincheck bound --n 100 --epsilon 0.1
  margincheck bound --epsilon 0.01 --tail 0.05 --class-size 1e6 --two-sided
  margincheck bound --n 300 --tail 0.05 --risk 7/300`,
		Args: cobra.NoArgs,
	}
	q := boundRequest{Bound: bounds.Bound{ClassSize: 1, Risk: 0.5}}
	addFlag(cmd, "n", whole, &q.n, "number of samples, up to 1e12")
	addFlag(cmd, "epsilon", number, &q.epsilon, "gap ε between the true and the observed risk")
	addFlag(cmd, "tail", number, &q.tail, "probability δ that the bound fails, down to 1e-300")
	atLeastOne := number.where(func(size float64) bool { return size >= 1 }, "must be a whole number from 1 to 1e300")
	addFlag(cmd, "class-size", atLeastOne, &q.ClassSize, "number of classifiers that the bound covers at once")
	addFlag(cmd, "risk", boundRisk, &q.Risk, "risk, true or observed, at which the sharper bounds are taken")
	cmd.Flags().BoolVar(&q.TwoSided, "two-sided", false, "bound |R − R̂|")
	output := addOutputFlags(cmd, "")
	refuseDeltaForTail(cmd)

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		missing := slices.DeleteFunc([]string{"n", "epsilon", "tail"}, cmd.Flags().Changed)
		if len(missing) != 1 {
			return fail.Invalid("give exactly two of --n, --epsilon and --tail, as in: margincheck bound --n 1000 --tail 0.05")
		}
		q.missing = missing[0]
		r, warnings, err := q.report(cmd.Context())
		if err != nil {
			return err
		}
		warn(cmd, warnings...)
		r.Params = params(cmd, q.missing, "delta")
		return output.emit(cmd, r, nil)
	}
	cmd.AddCommand(boundCoverageCommand())
	return cmd
}

// refuseDeltaForTail points those who type the δ of PAC learning to its flag.
func refuseDeltaForTail(cmd *cobra.Command) {
	never := word.where(func(string) bool { return false }, "is the price of a label in other commands; the PAC δ is --tail")
	addFlag(cmd, "delta", never, new(string), "")
	cmd.Flags().Lookup("delta").Hidden = true
}

// solve returns the request with its missing number filled in.
func (q boundRequest) solve(ctx context.Context) (_ boundRequest, err error) {
	switch q.missing {
	case "n":
		var n int64
		n, err = q.Samples(ctx, q.epsilon, q.tail)
		q.n = int(n)
	case "epsilon":
		q.epsilon, err = q.Epsilon(int64(q.n), q.tail)
	default:
		q.tail, err = q.Tail(int64(q.n), q.epsilon)
	}
	return q, err
}

// report leaves out, with a warning, a number that is out of range. If all are, it fails.
func (q boundRequest) report(ctx context.Context) (r report.Report, warnings []string, _ error) {
	r.Rows.Columns = []string{"name", "n", "epsilon", "tail"}
	view := report.Table{Columns: slices.Concat(r.Rows.Columns, []string{"given"})}
	for _, q.Method = range bounds.Methods() {
		solved, err := q.solve(ctx)
		row := []report.Value{report.Text(string(q.Method)), report.Int(solved.n), report.Number(solved.epsilon), report.Number(solved.tail)}
		switch {
		case errors.Is(err, model.ErrNoAnswer):
			row[slices.Index(r.Rows.Columns, q.missing)] = report.Value{}
			warnings = append(warnings, fmt.Sprintf("%s: %v", q.Method, err))
		case err != nil:
			return r, nil, err
		default:
			r.Notes = append(r.Notes, solved.caveats()...)
		}
		r.Rows.Add(row...)
		view.Add(append(slices.Clip(row), report.Text(q.given()))...)
	}
	if len(warnings) == len(r.Rows.Rows) {
		return r, nil, fail.NoAnswer("%s", warnings[0])
	}
	r.Heading, r.View = q.heading(), []report.Table{view}
	r.Notes = append(r.Notes, "Hoeffding's row holds at any risk. The others hold at the one shown, which --risk sets.")
	return r, warnings, nil
}

func (q boundRequest) heading() string {
	gap, class := "true − observed risk", "one fixed classifier"
	if q.TwoSided {
		gap = "|" + gap + "|"
	}
	if q.ClassSize > 1 {
		class = fmt.Sprintf("%s classifiers at once", report.Digits(q.ClassSize, -1))
	}
	return fmt.Sprintf("P(%s ≥ epsilon) ≤ tail on n samples, for %s", gap, class)
}

func (q boundRequest) given() string {
	switch q.Method {
	case bounds.KL, bounds.Binomial:
		return "true risk " + report.Number(q.Risk).String()
	case bounds.KLInverse, bounds.ClopperPearson:
		return "observed risk " + report.Number(q.Risk).String()
	}
	return "any risk"
}

// caveats says what a solved row could be mistaken for.
func (q boundRequest) caveats() []string {
	switch n := float64(q.n); {
	case q.Method == bounds.Hoeffding && (q.tail >= 1 || q.epsilon >= 1):
		return []string{"Hoeffding's bound says nothing here: no risk or probability exceeds 1."}
	case q.Method == bounds.Binomial && q.missing == "epsilon" && q.epsilon > 0:
		return []string{"The binomial tail falls in steps, and its epsilon lies just past one."}
	case q.Method == bounds.ClopperPearson && q.missing != "n" && math.Round(n*q.Risk)/n != q.Risk:
		return []string{"The risk is no whole number of mistakes in n, so clopper-pearson rounds them down. " +
			"Give an observed risk as a fraction, such as 7/300."}
	}
	return nil
}
