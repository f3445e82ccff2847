package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
	"github.com/margincheck/margincheck/cmd/margincheck/internal/sweep"
	"github.com/margincheck/margincheck/cmd/margincheck/internal/view"
	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/parallel"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
)

// A cell of a sweep is a command with its flags set, so a sweep takes exactly the command's flags.

// openSweep is a sweep file with its folder.
type openSweep struct {
	out, kernel, encoding string

	file  *sweep.File
	cells []sweep.Cell
	store *sweep.Store
	kinds map[string]string // of the flags that a cell may set
}

func addSweepFlags(c *command, computes bool) *openSweep {
	s := &openSweep{kernel: "auto"}
	addFlag(c, "out", word, &s.out, "folder that holds the sweep's results (required)")
	addEncodingFlag(c.Flags(), &s.encoding)
	if computes {
		addFlag(c, "kernel", oneOf("auto", "portable", "avx2", "avx512"), &s.kernel,
			"instruction set; auto is the folder's, or else this CPU's widest")
	}
	return s
}

// open reads the sweep file and its folder, and checks the outputs of c against the files that they name.
func (s *openSweep) open(c *command, path string) (err error) {
	if s.out == "" {
		return fail.Invalid("--out is required: the folder that holds the sweep's results")
	}
	if s.file, err = sweep.Load(path, s.encoding); err != nil {
		return err
	}
	if p := s.file.Plot; c.plot != "" && (p.X == "" || p.Y.Items() == nil) {
		return s.file.Errorf("", "a figure needs a [plot] table that names the columns x and y")
	}
	if s.store, err = sweep.Open(s.out); err != nil {
		return err
	}
	s.kinds = map[string]string{}
	s.command().Flags().VisitAll(func(flag *pflag.Flag) {
		if decidesResult(flag) {
			s.kinds[flag.Name] = itemKind(flag)
		}
	})
	if s.cells, err = s.file.Cells(s.store.Build, s.kinds); err != nil {
		return err
	}
	return c.checkPaths(append(s.store.Files(), s.file.Inputs()...)...)
}

// command returns a fresh copy of the command that the file names.
func (s *openSweep) command() *command {
	all := commands()
	return all[slices.IndexFunc(all, func(c *command) bool { return c.Name() == s.file.Command })]
}

func (s *openSweep) suppliesKernel() bool {
	return s.kinds["kernel"] != "" && !s.cells[0].Sets("kernel")
}

// check finds the bad input of the cells that are still to do, and returns those cells. It leaves the folder alone.
func (s *openSweep) check(ctx context.Context, cells []sweep.Cell, workers int) ([]sweep.Cell, error) {
	if s.store.Version != report.Version && s.store.Version != "" { // Another version's sweep opens if it is complete.
		if _, err := s.store.Merge(cells); err == nil {
			return nil, nil
		}
	}
	if err := s.store.ChooseBuild(s.kernel, sim.Kernels(), s.suppliesKernel()); err != nil {
		return nil, err
	}
	pending, err := s.store.Pending(cells)
	if err != nil {
		return nil, err
	}
	atOnce, _ := s.splitWorkers(workers, len(pending))
	_, err = parallel.Map(ctx, len(pending), atOnce, func(ctx context.Context, i int) (none struct{}, _ error) {
		err := s.prepare(ctx, s.command(), pending[i], 1)
		if !errors.Is(err, model.ErrInvalid) { // Any other error is the cell's result.
			return none, nil
		}
		var key string
		if bad, ok := errors.AsType[*model.ParamError](err); ok && pending[i].Sets(bad.Param) {
			key = bad.Param
		}
		return none, s.file.Errorf(key, "%v%s (in %s)", err, view.Advice(err), pending[i])
	})
	return pending, err
}

// prepare gives a command the flags of a cell, and prepares it.
func (s *openSweep) prepare(ctx context.Context, c *command, cell sweep.Cell, workers int) error {
	c.inSweep = true
	settings := []sweep.Param{
		{Name: "workers", Args: []string{strconv.Itoa(workers)}},
		{Name: "kernel", Args: []string{"auto"}},
	}
	for _, p := range append(settings, cell.Params...) {
		flag, values := c.Flag(p.Name), p.Args
		switch {
		case flag == nil || values == nil:
			continue
		case p.Name == "kernel" && values[0] == "auto":
			values = []string{s.store.Kernel}
		case flag.Value.Type() != "stringArray": // Such a flag is set once for each value, as these may hold commas.
			values = []string{strings.Join(values, ",")}
		}
		for _, value := range values {
			if err := c.Flags().Set(p.Name, value); err != nil {
				return explainFlagError(c.Command, err)
			}
		}
	}
	if cell.Data == "" {
		return c.prepare(ctx, nil)
	}
	return c.prepare(ctx, []string{cell.Data})
}

// splitWorkers returns how many cells run at once, and the workers of each, where 0 is all cores.
// Given the whole machine, each cell may use all of it, so that no core is idle whatever the cells' sizes.
func (s *openSweep) splitWorkers(workers, cells int) (atOnce, each int) {
	const mostAtOnce = 8
	cores := runtime.GOMAXPROCS(0)
	workers = min(cmp.Or(workers, cores), cores)
	if workers == cores && s.command().Flag("workers") != nil {
		return min(cores, mostAtOnce), 0
	}
	return workers, max(workers/max(cells, 1), 1)
}

func (s *openSweep) compute(ctx context.Context, cells []sweep.Cell, workers int, progress func(float64)) error {
	atOnce, each := s.splitWorkers(workers, len(cells))
	err := s.store.Run(ctx, cells, atOnce, progress, func(ctx context.Context, cell sweep.Cell) sweep.Outcome {
		c := s.command()
		var r *view.Result
		err := s.prepare(ctx, c, cell, each)
		if err == nil {
			r, err = c.compute(ctx)
		}
		var output bytes.Buffer
		if err == nil {
			err = r.Write(&output, "json")
		}
		_, message := outcome(err)
		noLaw := c.Name() == "laws" && errors.Is(err, model.ErrNoAnswer)
		return sweep.Outcome{Output: output.Bytes(), Error: message, Warnings: c.warnings, NoLaw: noLaw}
	})
	if err != nil && !errors.Is(err, context.Canceled) {
		return fmt.Errorf("%w; the finished cells are safe, and the same command resumes", err)
	}
	return err
}

func (s *openSweep) merge(cells []sweep.Cell) (*view.Result, error) {
	merged, err := s.store.Merge(cells)
	if err != nil {
		return nil, err
	}
	return view.Sweep(s.file, s.store.Build, merged), nil
}
