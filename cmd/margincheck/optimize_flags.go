package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/control"
)

// maxOptimizeWork limits the number of settings times the number of blocks: a few CPU-minutes.
const maxOptimizeWork = 100 * control.DefaultBlocks

type optimizeFlags struct {
	*learnerFlags
	objective       string
	deltas, budgets []float64
	families        []string
	horizon         float64
	blocks, workers int
	save            string
	force           bool
}

func addOptimizeFlags(cmd *cobra.Command) *optimizeFlags {
	f := &optimizeFlags{
		learnerFlags: addLearnerFlags(cmd), objective: string(control.Cost),
		deltas: []float64{0.1}, budgets: []float64{0.3}, horizon: 10, blocks: control.DefaultBlocks,
	}
	var families []string
	for _, family := range control.Families(model.Adatron{}) {
		families = append(families, string(family))
	}
	blocks := whole.where(func(n int) bool { return 1 <= n && n <= control.MaxBlocks }, fmt.Sprintf("must be from 1 to %d", control.MaxBlocks))
	addFlag(cmd, "objective", oneOf(string(control.Cost), string(control.Error)), &f.objective, "cost, or error (which --budget implies)")
	addFlag(cmd, "delta", listOf(number), &f.deltas, "prices Δ1,Δ2,… of a label, for the cost")
	addFlag(cmd, "budget", listOf(number), &f.budgets, "query rates in (0, 1], for the error")
	addFlag(cmd, "family", listOf(oneOf(families...)), &f.families, "any of "+strings.Join(families, ", ")+" (default all)")
	addFlag(cmd, "blocks", blocks, &f.blocks, "number of equal blocks of time in a schedule")
	addFlag(cmd, "save", outputFile, &f.save, "write the best schedule to this CSV file, for --policy schedule:FILE")
	addHorizonFlag(cmd, &f.horizon)
	addWorkersFlag(cmd, &f.workers)
	addForceFlag(cmd, &f.force)
	return f
}

// unused names the flag that belongs to the other objective.
func (f *optimizeFlags) unused() string {
	if f.objective == string(control.Cost) {
		return "budget"
	}
	return "delta"
}

// settings settles the objective, and returns its flag and that flag's values.
func (f *optimizeFlags) settings(cmd *cobra.Command) (flag string, values []float64, _ error) {
	given := cmd.Flags().Changed
	if given("budget") && !given("objective") {
		f.objective = string(control.Error)
	}
	flag, values = "budget", f.budgets
	if f.objective == string(control.Cost) {
		flag, values = "delta", f.deltas
	}
	switch {
	case given(f.unused()):
		return "", nil, fail.Invalid("--%s plays no part in the objective %s, which takes --%s", f.unused(), f.objective, flag)
	case f.save != "" && len(values) > 1:
		return "", nil, fail.Invalid("--save writes one schedule, so give one --%s, not %d", flag, len(values))
	case len(values)*max(f.blocks, control.DefaultBlocks) > maxOptimizeWork && !f.force:
		return "", nil, fail.Invalid("--%s has %d values, and the limit at --blocks %d is %d; --force goes past it",
			flag, len(values), f.blocks, maxOptimizeWork/max(f.blocks, control.DefaultBlocks))
	}
	return flag, values, nil
}

// tasks returns one task for each price or budget, all checked before any is run.
func (f *optimizeFlags) tasks(cmd *cobra.Command) (tasks []control.Task, _ error) {
	flag, values, err := f.settings(cmd)
	if err != nil {
		return nil, err
	}
	p, err := f.learner(0)
	if err != nil {
		return nil, err
	}
	for _, value := range values {
		t := control.Task{Problem: p, Objective: control.Objective(f.objective), Horizon: f.horizon, Blocks: f.blocks}
		if flag == "delta" {
			t.Problem.Delta = value
		} else {
			t.Budget = value
		}
		if err := t.Validate(); err != nil {
			return nil, err
		}
		tasks = append(tasks, t)
	}
	return tasks, nil
}

func (f *optimizeFlags) chosenFamilies() (families []control.Family) {
	for _, name := range f.families {
		if !slices.Contains(families, control.Family(name)) {
			families = append(families, control.Family(name))
		}
	}
	return families
}
