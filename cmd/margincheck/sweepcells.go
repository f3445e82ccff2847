package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
	"github.com/margincheck/margincheck/cmd/margincheck/internal/sweep"
	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
)

// A cell of a sweep is a command line, so a sweep takes exactly the command's flags.

type sweepFlags struct{ out, kernel string }

func addSweepFlags(cmd *cobra.Command, computes bool) *sweepFlags {
	f := &sweepFlags{kernel: "auto"}
	addFlag(cmd, "out", word, &f.out, "folder that holds the sweep's results (required)")
	if computes {
		addFlag(cmd, "kernel", oneOf("auto", "portable", "avx2", "avx512"), &f.kernel,
			"instruction set; auto is the folder's, or else this CPU's widest")
	}
	return f
}

// openSweep is a sweep file with its folder.
type openSweep struct {
	file  *sweep.File
	cells []sweep.Cell
	store *sweep.Store
	flags *pflag.FlagSet // of the command that it runs
}

func (f *sweepFlags) open(path, plot string) (_ *openSweep, err error) {
	if f.out == "" {
		return nil, fail.Invalid("--out is required: the folder that holds the sweep's results")
	}
	s := new(openSweep)
	if s.file, err = sweep.Load(path); err != nil {
		return nil, err
	}
	command, _, err := rootCommand().Find([]string{s.file.Command})
	if err != nil {
		return nil, err
	}
	s.flags = command.Flags()
	if err := s.checkNames(); err != nil {
		return nil, err
	}
	if plot != "" {
		if err := s.file.CheckPlot(); err != nil {
			return nil, err
		}
	}
	if s.cells, err = s.file.Cells(); err != nil {
		return nil, err
	}
	s.store, err = sweep.Open(f.out)
	return s, err
}

func (s *openSweep) checkNames() error {
	var allowed []string
	s.flags.VisitAll(func(flag *pflag.Flag) {
		// These say where output goes or how fast it comes, which is the sweep's own business.
		if !slices.Contains([]string{"format", "plot", "save", "workers"}, flag.Name) {
			allowed = append(allowed, flag.Name)
		}
	})
	for _, setting := range s.file.Settings() {
		if !slices.Contains(allowed, setting.Name) {
			return s.file.Errorf(setting.Line, "unknown key %q; a sweep of %s takes %s",
				setting.Name, s.file.Command, strings.Join(allowed, ", "))
		}
	}
	return nil
}

// begin settles the version and the kernel, checks the cells that are still to
// do, and only then touches the folder. It returns those cells.
func (s *openSweep) begin(ctx context.Context, wanted string, cells []sweep.Cell) ([]sweep.Cell, error) {
	available := sim.Kernels()
	if s.store.Version == "" {
		s.store.Build = sweep.Build{Version: report.Version, Kernel: wanted}
		if wanted == "auto" {
			s.store.Kernel = available[len(available)-1]
		}
	}
	const advice = "or choose another --out"
	switch recorded := s.store.Build; {
	case recorded.Version != report.Version:
		return nil, fail.Param("out", s.store.Dir, "margincheck %s began this sweep, and this is %s; use that version, %s",
			recorded.Version, report.Version, advice)
	case wanted != "auto" && wanted != recorded.Kernel:
		return nil, fail.Param("kernel", wanted, "this sweep began with the %s kernel; use that one, %s", recorded.Kernel, advice)
	case s.suppliesKernel() && !slices.Contains(available, recorded.Kernel):
		return nil, fail.Param("kernel", recorded.Kernel, "this sweep uses that kernel, and this CPU or build lacks it; "+
			"use another machine, %s with --kernel portable", advice)
	}
	pending, err := s.store.Pending(cells)
	if err != nil {
		return nil, err
	}
	for _, c := range pending {
		if err := cmp.Or(ctx.Err(), s.rehearse(ctx, c)); err != nil {
			return nil, err
		}
	}
	return pending, s.store.Begin()
}

func (s *openSweep) suppliesKernel() bool {
	return s.flags.Lookup("kernel") != nil && !s.cells[0].Sets("kernel")
}

// rehearse finds a cell's bad input without doing its work: every command
// checks its input before it notices that it has been cancelled.
func (s *openSweep) rehearse(ctx context.Context, c sweep.Cell) error {
	ctx, cancel := context.WithCancel(ctx)
	cancel()
	err := execute(ctx, s.commandLine(c), io.Discard, io.Discard)
	if !errors.Is(err, model.ErrInvalid) {
		return nil
	}
	var line int
	if bad, ok := errors.AsType[*model.ParamError](err); ok {
		if i := slices.IndexFunc(c.Params, func(p sweep.Param) bool { return p.Name == bad.Param }); i >= 0 {
			line = c.Params[i].Line
		}
	}
	return s.file.Errorf(line, "%v (in %s)", err, c)
}

func (s *openSweep) commandLine(c sweep.Cell) []string {
	args := []string{s.file.Command, "--format=json"}
	if s.suppliesKernel() {
		args = append(args, "--kernel="+s.store.Kernel)
	}
	for _, p := range c.Params {
		values := p.Args
		if p.Name == "kernel" && p.Value.String() == "auto" {
			values = []string{s.store.Kernel}
		}
		if repeats := p.Name == "policy" && s.file.Command == "stream"; !repeats {
			values = []string{strings.Join(values, ",")}
		}
		for _, value := range values {
			args = append(args, "--"+p.Name+"="+value)
		}
	}
	if c.Data != "" {
		args = append(args, c.Data)
	}
	return args
}

func (s *openSweep) compute(ctx context.Context, c sweep.Cell) (result sweep.Outcome) {
	var stdout, stderr bytes.Buffer
	if _, result.Error = outcome(execute(ctx, s.commandLine(c), &stdout, &stderr)); result.Error == "" {
		result.Output = stdout.Bytes()
	}
	for line := range strings.Lines(stderr.String()) {
		result.Warnings = append(result.Warnings, strings.TrimPrefix(strings.TrimSpace(line), warningPrefix))
	}
	return result
}
