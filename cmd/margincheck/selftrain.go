package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/view"
	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/selftrain/study"
)

// selfTrainFlags hold both forms of the command.
type selfTrainFlags struct {
	study.Experiment
	files                   study.Files
	preprocess, predictions string
}

func selfTrainCommand() *command {
	c := newCommand(&cobra.Command{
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
				return fail.Invalid("give a labelled source and an unlabelled target, or no file")
			}
			return nil
		},
	})
	f := &selfTrainFlags{Experiment: study.StandardExperiment(), preprocess: "standardise"}
	f.addFileFlags(c)
	forFiles := c.flagNames()
	f.addTrainingFlags(c)
	c.addOutputFlags("accuracy by epoch and a reliability diagram")

	var data study.Data
	c.prepare = func(_ context.Context, args []string) (err error) {
		if len(args) == 0 {
			return c.refuse("applies only to files, given as selftrain SOURCE TARGET", forFiles...)
		}
		if err := c.refuse("applies only to the experiment, not to files", "runs", "shift", "imbalance"); err != nil {
			return err
		}
		f.files.Source, f.files.Target = args[0], args[1]
		c.arguments.Set("source", args[0])
		c.arguments.Set("target", args[1])
		f.files.Read.Seed, f.files.KeepRows = f.Seed, f.predictions != ""
		data, err = f.files.Load()
		c.warn(view.Explained(data.Notes)...)
		return err
	}
	c.run = func(ctx context.Context) (*view.Result, error) {
		if data.Source != nil {
			return f.adapt(ctx, c, data)
		}
		s, err := f.Run(ctx)
		if err != nil {
			return nil, err
		}
		return view.SelfTrainExperiment(f.Experiment, s), nil
	}
	return c
}

func (f *selfTrainFlags) addFileFlags(c *command) {
	addDataFlags(c.Flags(), &f.files.Read)
	c.Flags().StringSliceVar(&f.files.TargetIgnore, "target-ignore", nil,
		"columns of the target and the held-out file that are not features, in place of --ignore")
	addFlag(c, "heldout", inputFile, &f.files.HeldOut, "a labelled file from the target's domain, used only to score")
	addFlag(c, "heldout-labels", inputFile, &f.files.HeldOutLabels,
		"a file of labels for --heldout or, without it, for the target; used only to score")
	addFlag(c, "predictions", outputFile, &f.predictions,
		"write each method's class and confidence for the target's rows to this CSV file")
	addFlag(c, "preprocess", oneOf("standardise", "standardize", "none"), &f.preprocess,
		"scaling of the files' features: standardise or none")
}

func (f *selfTrainFlags) addTrainingFlags(c *command) {
	f.Progress = c.progress
	addRandomFlags(c, &f.Seed, &f.Workers)
	addFlag(c, "method", listOf(oneOf(f.Methods...)), &f.Methods, "methods to run; vanilla always runs")
	addFlag(c, "lambda", number, &f.Lambda, "weight λ of the ensemble in a point's target")
	addFlag(c, "beta", number, &f.Beta, "memory β of the threshold on confidence")
	addFlag(c, "epochs", whole, &f.Epochs, "epochs of adaptation, each of which visits every target point once")
	addFlag(c, "batch", whole, &f.Batch, "points in a batch")
	addFlag(c, "step", number, &f.Step, "step size of adaptation")
	addFlag(c, "bins", whole, &f.Bins, "bins of confidence, for the calibration error")
	addForceFlag(c, &f.Force)

	addFlag(c, "runs", whole, &f.Runs, "independent runs of the experiment")
	addFlag(c, "shift", number, &f.Shift, "size of the experiment's shift, from 0 to 3")
	addFlag(c, "imbalance", number, &f.Imbalance, "ratio of the first class to the last in the experiment's target")
}

func (f *selfTrainFlags) adapt(ctx context.Context, c *command, data study.Data) (*view.Result, error) {
	a, err := data.Adapt(ctx, f.Options, f.preprocess != "none")
	if err != nil {
		return nil, err
	}
	c.warn(view.Explained(a.Warnings)...)
	if f.predictions != "" {
		if err := a.SavePredictions(f.predictions); err != nil {
			return nil, err
		}
	}
	return view.SelfTrainFiles(data, a.Study), nil
}
