package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/chart"
	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
	"github.com/margincheck/margincheck/cmd/margincheck/internal/view"
	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/selftrain"
	"github.com/margincheck/margincheck/internal/selftrain/study"
)

// selfTrainFlags hold both forms of the command.
type selfTrainFlags struct {
	study.Experiment
	files                   study.Files
	methods                 []string
	preprocess, predictions string
	output                  *outputFlags

	// The names of the flags that only one form takes.
	forExperiment, forFiles []string
}

func selfTrainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "selftrain [SOURCE TARGET]",
		Short: "Compare self-training with anchored confidence (AnCon) with its baselines",
		Long: `Compare self-training with anchored confidence (AnCon) with its baselines.

With no files, it runs an experiment on shifted Gaussians. With a labelled SOURCE
and an unlabelled TARGET of the same features, it adapts from one to the other.`,
		Example: `  margincheck selftrain --plot selftrain.png
  margincheck selftrain --lambda 0.9 --shift 0.5 --imbalance 10 --runs 10
  margincheck selftrain source.csv target.csv --predictions predictions.csv --heldout labelled.csv`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 0 && len(args) != 2 {
				return fmt.Errorf("selftrain takes a labelled source and an unlabelled target, or no file; it was given %d", len(args))
			}
			return nil
		},
	}
	f := &selfTrainFlags{Experiment: study.StandardExperiment(), preprocess: "standardise"}
	f.addFileFlags(cmd)
	f.addTrainingFlags(cmd)
	random := addRandomFlags(cmd)
	f.output = addOutputFlags(cmd, "accuracy by epoch and a reliability diagram")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		f.Seed, f.files.Read.Seed, f.Workers, f.Methods = random.seed, random.seed, random.workers, nil
		for _, name := range f.methods {
			f.Methods = append(f.Methods, selftrain.Method(name))
		}
		run, unused, reason := f.runExperiment, f.forFiles, "applies only to files, given as selftrain SOURCE TARGET"
		if len(args) > 0 {
			f.files.Source, f.files.Target = args[0], args[1]
			run, unused, reason = f.runFiles, f.forExperiment, "applies only to the experiment, which takes no files"
		}
		if i := slices.IndexFunc(unused, cmd.Flags().Changed); i >= 0 {
			return fail.Invalid("--%s %s", unused[i], reason)
		}
		return run(cmd)
	}
	return cmd
}

// addFileFlags must come first, since it takes every flag so far as its own.
func (f *selfTrainFlags) addFileFlags(cmd *cobra.Command) {
	addDataFlags(cmd.Flags(), &f.files.Read)
	cmd.Flags().StringSliceVar(&f.files.TargetIgnore, "target-ignore", nil, "columns of the target and the held-out file that are not features, in place of --ignore")
	inputFile := kind[string]{"file", word.parse, word.value}
	addFlag(cmd, "heldout", inputFile, &f.files.HeldOut, "a labelled file from the target's domain, used only to score")
	addFlag(cmd, "heldout-labels", inputFile, &f.files.HeldOutLabels, "a file of labels for --heldout or, without it, for the target; used only to score")
	addFlag(cmd, "predictions", outputFile, &f.predictions, "write each method's class and confidence for the target's rows to this CSV file")
	addFlag(cmd, "preprocess", oneOf("standardise", "standardize", "none"), &f.preprocess, "scaling of the files' features: standardise or none")
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { f.forFiles = append(f.forFiles, flag.Name) })
}

func (f *selfTrainFlags) addTrainingFlags(cmd *cobra.Command) {
	for _, method := range f.Methods {
		f.methods = append(f.methods, string(method))
	}
	addFlag(cmd, "method", listOf(oneOf(f.methods...)), &f.methods, "methods to run; vanilla always runs")
	addFlag(cmd, "lambda", number, &f.Lambda, "weight λ of the ensemble in a point's target")
	addFlag(cmd, "beta", number, &f.Beta, "memory β of the threshold on confidence")
	addFlag(cmd, "epochs", whole, &f.Epochs, "passes over the target")
	addFlag(cmd, "batch", whole, &f.Batch, "points in a batch")
	addFlag(cmd, "step", number, &f.Step, "step size of adaptation")
	addFlag(cmd, "bins", whole, &f.Bins, "bins of confidence, for the calibration error")
	addForceFlag(cmd, &f.Force)

	f.forExperiment = []string{"runs", "shift", "imbalance"}
	addFlag(cmd, "runs", whole, &f.Runs, "independent runs of the experiment")
	addFlag(cmd, "shift", number, &f.Shift, "size of the experiment's shift, from 0 to 3")
	addFlag(cmd, "imbalance", number, &f.Imbalance, "the first class's share of the experiment's target, over the last's")
}

func (f *selfTrainFlags) runExperiment(cmd *cobra.Command) error {
	var clear func()
	f.Progress, clear = progress(cmd)
	result, err := f.Run(cmd.Context())
	clear()
	if err != nil {
		return err
	}
	r := view.SelfTrainReport(result)
	r.Params = params(cmd, f.forFiles...)
	r.Heading = fmt.Sprintf("%s of %s at λ = %g, β = %g, shift %g, imbalance %g",
		plural(f.Runs, "run"), plural(f.Epochs, "epoch"), f.Lambda, f.Beta, f.Shift, f.Imbalance)
	return f.output.emit(cmd, r, func() chart.Figure { return view.SelfTrainFigure(result) })
}

func (f *selfTrainFlags) runFiles(cmd *cobra.Command) error {
	if err := spareFiles("predictions", f.predictions,
		f.files.Source, f.files.Target, f.files.HeldOut, f.files.HeldOutLabels, f.files.Read.LabelFile); err != nil {
		return err
	}
	f.files.KeepRows = f.predictions != ""
	data, err := f.files.Load()
	warn(cmd, view.Explained(data.Notes)...)
	if err != nil {
		return err
	}
	var clear func()
	f.Progress, clear = progress(cmd)
	result, err := data.Adapt(cmd.Context(), f.Options, f.preprocess != "none")
	clear()
	if err != nil {
		return err
	}
	warn(cmd, result.Warnings...)
	if f.predictions != "" {
		if err := result.SavePredictions(f.predictions); err != nil {
			return err
		}
	}
	r := view.SelfTrainReport(result.Study)
	r.Params = append([]report.Field{
		{Name: "source", Value: report.Text(f.files.Source)}, {Name: "target", Value: report.Text(f.files.Target)},
	}, params(cmd, append(f.forExperiment, "predictions")...)...)
	r.Heading = data.String()
	return f.output.emit(cmd, r, func() chart.Figure { return view.SelfTrainFigure(result.Study) })
}
