package main

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
	"github.com/margincheck/margincheck/cmd/margincheck/internal/sweep"
	"github.com/margincheck/margincheck/cmd/margincheck/internal/view"
	"github.com/margincheck/margincheck/internal/fail"
)

func sweepCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "sweep",
		Short: "Run a command over a grid of parameters, here or on Slurm",
		Long: `Run a command over a grid of parameters, here or on Slurm. Each point of the
grid is a cell, and finished cells are kept in a folder. A sweep file is TOML:

  version = 1
  command = "simulate"

  [grid]
  policy = ["inner:1", "myopic-cost"]
  eta = "0.5:2:0.5"

  [flags]
  runs = 200`,
		Example: `  margincheck sweep run grid.toml --out results --format csv`,
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return fail.Invalid("sweep needs one of run, sbatch and merge")
		},
	}
	cmd.AddCommand(sweepRunCommand().Command, sweepSbatchCommand().Command, sweepMergeCommand().Command)
	return cmd
}

var shard = kind[sweep.Shard]{"I/N", func(text string) (sweep.Shard, error) {
	left, right, _ := strings.Cut(text, "/")
	index, indexErr := parseWhole(left)
	count, countErr := parseWhole(right)
	if indexErr != nil || countErr != nil || index < 0 || index >= count || count > sweep.MaxCells {
		return sweep.Shard{}, fmt.Errorf("must be I/N, with I from 0 to N-1 and N at most %d", sweep.MaxCells)
	}
	return sweep.Shard{Index: index, Count: count}, nil
}, func(s sweep.Shard) report.Value { return report.Text(s.String()) }}

const sweepPlot = "the columns that the file's [plot] table names"

func sweepRunCommand() *command {
	c := newCommand(&cobra.Command{
		Use:   "run FILE.toml",
		Short: "Compute the cells that are not yet in the folder, and print the table",
		Example: `  margincheck sweep run grid.toml --out results
  margincheck sweep run grid.toml --out results --shard 0/4`,
		Args: cobra.ExactArgs(1),
	})
	s := addSweepFlags(c, true)
	share, workers := sweep.Shard{Count: 1}, 0
	addFlag(c, "shard", shard, &share,
		"compute only every Nth cell, from cell I (counting from 0), and print no table")
	addWorkersFlag(c, &workers)
	c.addOutputFlags(sweepPlot)

	var cells, pending []sweep.Cell
	c.prepare = func(ctx context.Context, args []string) (err error) {
		if c.given("shard") && (c.given("plot") || c.given("output")) {
			return fail.Invalid("a shard has no table to write or draw; give --plot and --output to sweep merge")
		}
		if err := s.open(c, args[0]); err != nil {
			return err
		}
		cells = share.Of(s.cells)
		pending, err = s.check(ctx, cells, workers)
		return err
	}
	c.run = func(ctx context.Context) (*view.Result, error) {
		if err := s.store.Begin(); err != nil {
			return nil, err
		}
		if err := s.compute(ctx, pending, workers, c.progress); err != nil {
			return nil, err
		}
		s.store.Tidy(cells, !c.given("shard"))
		c.tell(fmt.Sprintf("%s computed, %d reused", view.Plural(len(pending), "cell"), len(cells)-len(pending)))
		if len(cells) == 0 {
			return nil, nil
		}
		r, err := s.merge(cells)
		if err != nil || !c.given("shard") {
			return r, err
		}
		c.warn(r.Warnings...)
		return nil, verdictErrors[r.Verdict]
	}
	return c
}

func sweepSbatchCommand() *command {
	c := newCommand(&cobra.Command{
		Use:   "sbatch FILE.toml",
		Short: "Write a Slurm job array that computes the sweep in shards",
		Long: `Write a Slurm job array that computes the sweep in shards.

The script goes to standard output, and to job.sbatch in the folder. Give your
partition, account and time limit to sbatch itself.`,
		Example: `  margincheck sweep sbatch grid.toml --out results --shards 20
  sbatch --time 1:00:00 results/job.sbatch`,
		Args: cobra.ExactArgs(1),
	})
	s := addSweepFlags(c, true)
	shards, cores := 100, 1
	addFlag(c, "shards", oneTo(4096), &shards, "tasks in the array, at most one for each cell")
	addFlag(c, "workers", oneTo(4096), &cores, "cores for each task")

	c.prepare = func(ctx context.Context, args []string) error {
		if err := s.open(c, args[0]); err != nil {
			return err
		}
		_, err := s.check(ctx, s.cells, 1) // A login node is shared.
		return err
	}
	c.run = func(context.Context) (*view.Result, error) {
		const usualLimit = 1001
		shards = min(shards, len(s.cells))
		if shards > usualLimit {
			c.warn(fmt.Sprintf("the array has %d tasks, and Slurm refuses more than %d "+
				"unless its MaxArraySize is raised; lower --shards if sbatch does", shards, usualLimit))
		}
		script, err := s.store.WriteJob(s.file, shards, cores)
		if err != nil {
			return nil, err
		}
		c.tell("submit with: sbatch " + sweep.ShellQuote(filepath.Join(s.out, sweep.JobName)))
		_, err = fmt.Fprint(c.OutOrStdout(), script)
		return nil, err
	}
	return c
}

func sweepMergeCommand() *command {
	c := newCommand(&cobra.Command{
		Use:     "merge FILE.toml",
		Short:   "Print the sweep as one table, or name the missing cells",
		Example: `  margincheck sweep merge grid.toml --out results --format csv`,
		Args:    cobra.ExactArgs(1),
	})
	s := addSweepFlags(c, false)
	c.addOutputFlags(sweepPlot)
	c.prepare = func(_ context.Context, args []string) error {
		err := s.open(c, args[0])
		if err == nil && s.store.Version == "" {
			return fail.Param("out", s.out, "no sweep has begun in this folder")
		}
		return err
	}
	c.run = func(context.Context) (*view.Result, error) { return s.merge(s.cells) }
	return c
}
