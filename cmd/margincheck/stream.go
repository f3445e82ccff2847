package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/chart"
	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
	"github.com/margincheck/margincheck/cmd/margincheck/internal/view"
	"github.com/margincheck/margincheck/internal/study/lineup"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/model/catalog"
	"github.com/margincheck/margincheck/sim/stream"
)

func streamCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "stream [FILE]",
		Short: "Compare query policies on your own data, or on a Gaussian stream",
		Long: `Compare query policies on your own data, or on a Gaussian stream.

Each policy makes one pass over shuffles of the rows, paying Δ for each label and
1 for each mistake on the other rows. A policy named without its parameter is
tuned on other shuffles. The policy "all" is in every table.

FILE is a table (CSV, TSV), libsvm text, npy, npz or idx, gzipped or not, or a
folder of images with a sub-folder for each class. Without it the rows are Gaussian.`,
		Example: `  margincheck stream pneumonia.npz --delta 0.2 --eta 2 --plot costs.png
  margincheck stream wdbc.data --label 2 --ignore 1 --policy k-over-t --policy bbq
  margincheck stream data.csv --policy 'expr:abs(margin) < 0.4/t' --policy halving
  margincheck stream --eta 2 --policy k-over-t --policy myopic-cost`,
		Args: cobra.MaximumNArgs(1),
	}
	f := addStreamFlags(cmd)
	input := addStreamInputFlags(cmd)
	output := addOutputFlags(cmd, "the cumulative cost, queries and mistakes")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		o, err := f.options(cmd)
		if err != nil {
			return err
		}
		data, err := input.open(cmd, args, o.Seed)
		if err != nil {
			return err
		}
		comparison, err := f.compare(cmd, data.source, o)
		if err != nil {
			return err
		}
		comparison.Timing = len(args) == 0
		warn(cmd, comparison.Warnings()...)

		r := comparison.Report()
		r.Params = append(data.params, params(cmd, data.unusedFlags...)...)
		r.Extra = append([]report.Field{{Name: "data", Value: data.summary}}, r.Extra...)
		r.Heading = fmt.Sprintf("%s. Learner: %s.", data.heading, describeStreamLearner(o.Learner))
		return output.emit(cmd, r, func() chart.Figure { return comparison.Figure(r.Heading) })
	}
	return cmd
}

// streamFlags say what is compared, and how.
type streamFlags struct {
	*learnerFlags
	*randomFlags
	policies                 []string
	deltas                   []float64
	shuffles, tuningShuffles int
	force                    bool
}

func addStreamFlags(cmd *cobra.Command) *streamFlags {
	f := &streamFlags{
		learnerFlags: addLearnerFlags(cmd), randomFlags: addRandomFlags(cmd),
		deltas: []float64{0.1}, shuffles: 20, tuningShuffles: 10,
	}
	cmd.Flags().Lookup("q0").Usage += "; the perceptron starts at 0 unless this is given"
	cmd.Flags().Lookup("m0").Usage += ", for a Gaussian stream"
	cmd.Flags().StringArrayVar(&f.policies, "policy", nil,
		"a query policy, tuned if it has no parameter; repeat the flag for more (default: every first-order baseline): "+
			strings.Join(catalog.Policies(), " "))
	addFlag(cmd, "delta", listOf(number), &f.deltas, "prices Δ1,Δ2,… of a label, where a mistake costs 1")
	addFlag(cmd, "shuffles", whole, &f.shuffles, "number of shuffles that are reported")
	addFlag(cmd, "tuning-shuffles", whole, &f.tuningShuffles, "number of other shuffles on which parameters are chosen")
	addForceFlag(cmd, &f.force)
	return f
}

// options also fills in the flags whose defaults depend on others, so that the report repeats the run.
func (f *streamFlags) options(cmd *cobra.Command) (stream.Options, error) {
	rule, err := catalog.Rule(f.rule)
	if _, perceptron := rule.(model.Perceptron); perceptron && !cmd.Flags().Changed("q0") {
		f.q0 = 0
	}
	if !cmd.Flags().Changed("policy") {
		f.policies = lineup.FirstOrder()
	}
	return stream.Options{
		Learner:  stream.Learner{Rule: rule, Eta: f.eta, Q0: f.q0, M0: f.m0},
		Shuffles: f.shuffles, TuningShuffles: f.tuningShuffles, Seed: f.seed, Workers: f.workers, Force: f.force,
	}, err
}

func (f *streamFlags) compare(cmd *cobra.Command, source stream.Source, o stream.Options) (view.Comparison, error) {
	rows, d := source.Shape()
	contests, warnings, err := lineup.Contests(cmd.Context(), f.policies, f.deltas, o.Learner, float64(rows)/float64(d))
	if err != nil {
		return view.Comparison{}, err
	}
	var clear func()
	o.Progress, clear = progress(cmd)
	results, err := stream.Compare(cmd.Context(), source, contests, o)
	clear()
	if err == nil {
		warn(cmd, warnings...)
	}
	return view.Comparison{Deltas: f.deltas, Results: results, Options: o}, err
}

func describeStreamLearner(l stream.Learner) string {
	text := fmt.Sprintf("%s, η = %g, q0 = %g", l.Rule, l.Eta, l.Q0)
	if l.M0 != 0 {
		text += fmt.Sprintf(", m0 = %g", l.M0)
	}
	return text
}
