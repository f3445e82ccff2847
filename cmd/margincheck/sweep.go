package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/chart"
	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
	"github.com/margincheck/margincheck/cmd/margincheck/internal/sweep"
	"github.com/margincheck/margincheck/internal/fail"
)

func sweepCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "sweep",
		Short: "Run a command over a grid of parameters, here or on Slurm",
		Long: `Run a command over a grid of parameters, here or on Slurm. A sweep file is TOML:

  version = 1
  command = "simulate"

  [grid]
  policy = ["inner:1", "myopic-cost"]
  d = [100, 1000]

  [flags]
  runs = 200`,
		Example: `  margincheck sweep run grid.toml --out results --format csv`,
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return fail.Invalid("sweep needs one of run, sbatch and merge") },
	}
	cmd.AddCommand(sweepRunCommand(), sweepSbatchCommand(), sweepMergeCommand())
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

func sweepRunCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run FILE.toml",
		Short: "Compute the cells that are not yet in the folder, and print the table",
		Example: `  margincheck sweep run grid.toml --out results
  margincheck sweep run grid.toml --out results --shard 0/4`,
		Args: cobra.ExactArgs(1),
	}
	flags, output := addSweepFlags(cmd, true), addOutputFlags(cmd, sweepPlot)
	share, workers := sweep.Shard{Count: 1}, 0
	addFlag(cmd, "shard", shard, &share, "compute only share I, from 0, of N, and print no table")
	addWorkersFlag(cmd, &workers)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		whole := !cmd.Flags().Changed("shard")
		if !whole && output.plot != "" {
			return fail.Param("plot", output.plot, "a shard has no table to draw; give it to sweep merge")
		}
		s, err := flags.open(args[0], output.plot)
		if err != nil {
			return err
		}
		cells := share.Of(s.cells)
		pending, err := s.begin(cmd.Context(), flags.kernel, cells)
		if err != nil {
			return err
		}
		if err := s.run(cmd, pending, workers); err != nil {
			return err
		}
		s.store.Tidy(cells, whole)
		fmt.Fprintf(cmd.ErrOrStderr(), "margincheck: %s computed, %d reused\n", plural(len(pending), "cell"), len(cells)-len(pending))
		if whole {
			return s.show(cmd, output)
		}
		if len(cells) == 0 {
			return nil
		}
		merged, err := s.store.Merge(cells)
		warn(cmd, merged.Problems...)
		return cmp.Or(err, exitWith(merged.Verdict))
	}
	return cmd
}

func (s *openSweep) run(cmd *cobra.Command, cells []sweep.Cell, workers int) error {
	// Cells run side by side, and each on all cores, so that neither many small
	// cells nor one large one leaves a core idle. The runtime keeps to the limit.
	const mostAtOnce = 8
	workers = cmp.Or(workers, runtime.GOMAXPROCS(0))
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(min(workers, runtime.NumCPU())))
	if s.flags.Lookup("workers") != nil {
		workers = min(workers, mostAtOnce)
	}
	show, clear := progress(cmd)
	defer clear()
	err := s.store.Run(cmd.Context(), cells, workers, s.compute, func(done int) { show(float64(done) / float64(len(cells))) })
	if err != nil && !errors.Is(err, context.Canceled) {
		return fmt.Errorf("%w; the finished cells are safe, and the same command resumes", err)
	}
	return err
}

func sweepSbatchCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "sbatch FILE.toml",
		Short: "Write a Slurm job array that computes the sweep in shards",
		Long: `Write a Slurm job array that computes the sweep in shards.

The script goes to standard output, and to job.sbatch in the folder. Give your
partition, account and time limit to sbatch itself.`,
		Example: `  margincheck sweep sbatch grid.toml --out results --shards 20
  sbatch --time 1:00:00 results/job.sbatch`,
		Args: cobra.ExactArgs(1),
	}
	flags := addSweepFlags(cmd, true)
	shards, cores := 100, 1
	count := whole.where(func(n int) bool { return 1 <= n && n <= 4096 }, "must be from 1 to 4096")
	addFlag(cmd, "shards", count, &shards, "tasks in the array, at most one for each cell")
	addFlag(cmd, "workers", count, &cores, "cores for each task")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		s, err := flags.open(args[0], "")
		if err != nil {
			return err
		}
		if _, err := s.begin(cmd.Context(), flags.kernel, s.cells); err != nil {
			return err
		}
		program, err := os.Executable()
		if err != nil {
			return err
		}
		script, err := s.store.WriteJob(s.file, program, min(shards, len(s.cells)), cores)
		if err != nil {
			return err
		}
		fmt.Fprintf(cmd.ErrOrStderr(), "margincheck: submit with: sbatch %s\n", report.OneLine(filepath.Join(flags.out, sweep.JobName)))
		_, err = fmt.Fprint(cmd.OutOrStdout(), script)
		return err
	}
	return cmd
}

func sweepMergeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "merge FILE.toml",
		Short:   "Print the sweep as one table, or name the missing cells",
		Example: `  margincheck sweep merge grid.toml --out results --format csv`,
		Args:    cobra.ExactArgs(1),
	}
	flags, output := addSweepFlags(cmd, false), addOutputFlags(cmd, sweepPlot)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		s, err := flags.open(args[0], output.plot)
		if err != nil {
			return err
		}
		if s.store.Version == "" {
			return fail.Param("out", flags.out, "no sweep has begun in this folder")
		}
		return s.show(cmd, output)
	}
	return cmd
}

func (s *openSweep) show(cmd *cobra.Command, output *outputFlags) error {
	merged, err := s.store.Merge(s.cells)
	if err != nil {
		return err
	}
	warn(cmd, merged.Problems...)
	table := outputFlags{format: output.format}
	if err := table.emit(cmd, s.store.Report(s.file, merged), nil); err != nil {
		return err
	}
	if output.plot != "" {
		figure, err := s.file.Figure(merged.Table)
		if err != nil {
			return err
		}
		if err := chart.Save(output.plot, figure); err != nil {
			return err
		}
	}
	return exitWith(merged.Verdict)
}
