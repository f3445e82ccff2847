package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/chart"
	"github.com/margincheck/margincheck/cmd/margincheck/internal/view"
	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/files"
	"github.com/margincheck/margincheck/internal/study/validation"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/theory/control"
	"github.com/margincheck/margincheck/verify"
)

func validateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "validate",
		Short: "Check a policy, and measure its gap to the optimum",
		Long: `Check a policy, and measure its gap to the optimum.

It tests that the policy is well formed and that SGD concentrates on its ODE,
names the growth of its cost, and ranks it among the tuned families. A formula
whose parameters have grids is tuned first. The exit status is 0 for a pass, 1
for a failure, and 3 if the noise is too large to tell.`,
		Example: `  margincheck validate --policy 'expr:abs(margin) < 3/(1+t)' --delta 0.2 --report mine.html
  margincheck validate --policy 'expr:abs(margin) < k/t; k = geomspace(1, 30, 12)'
  margincheck validate --policy inner:0.2 --objective error --budget 0.2 --inputs sign,uniform`,
		Args: cobra.NoArgs,
	}
	f := addValidateFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		request, err := f.request(cmd)
		if err != nil {
			return err
		}
		var clear func()
		request.Design.Sim.Progress, clear = progress(cmd)
		result, err := validation.Run(cmd.Context(), request)
		clear()
		if err != nil {
			return err
		}
		warn(cmd, result.Warnings...)
		if err := f.emit(cmd, result); err != nil {
			return err
		}
		return exitWith(result.Verdict())
	}
	return cmd
}

type validateFlags struct {
	setting *problemFlags
	engine  *engineFlags
	output  *outputFlags

	objective, report           string
	horizon, budget, resolution float64
	dims, inputDims             []int
	runs                        int
	inputs                      []string
}

func addValidateFlags(cmd *cobra.Command) *validateFlags {
	f := &validateFlags{
		setting: addProblemFlags(cmd), engine: addEngineFlags(cmd), output: addOutputFlags(cmd, "the policy beside the optimum"),
		objective: string(control.Cost), horizon: 10, resolution: verify.DefaultResolution,
		dims: []int{100, 400, 1600}, inputDims: []int{64, 128, 256}, runs: 2000,
	}
	rate := number.where(func(x float64) bool { return 0 < x && x <= 1 }, "must be a query rate, above 0 and at most 1")
	fraction := number.where(func(x float64) bool { return 0 < x && x < 1 }, "must be between 0 and 1")
	laws := listOf(oneOf(string(sim.Gaussian), string(sim.Sign), string(sim.Uniform)))
	addHorizonFlag(cmd, &f.horizon)
	addFlag(cmd, "objective", oneOf(string(control.Cost), string(control.Error)), &f.objective, "what to rank by: cost, or error under a budget")
	addFlag(cmd, "budget", rate, &f.budget, "query rate allowed; it implies --objective error (default the policy's own)")
	addFlag(cmd, "dims", listOf(whole), &f.dims, "dimensions D1,D2,… of the convergence study")
	addFlag(cmd, "runs", whole, &f.runs, "number of runs at each dimension")
	addFlag(cmd, "resolution", fraction, &f.resolution, "relative error in the limit that a pass must be able to see")
	addFlag(cmd, "inputs", laws, &f.inputs, "repeat the study with these inputs: sign (±1), uniform, or both")
	addFlag(cmd, "input-dims", listOf(whole), &f.inputDims, "dimensions for --inputs, which need the slower vector engine")
	addFlag(cmd, "report", outputFile, &f.report, "write the tables and figures to this self-contained HTML file")
	return f
}

func (f *validateFlags) request(cmd *cobra.Command) (validation.Request, error) {
	if f.budget > 0 && f.objective == string(control.Cost) {
		if cmd.Flags().Changed("objective") {
			return validation.Request{}, fail.Param("budget", f.budget, "goes with --objective error; the cost has a price, --delta, in its place")
		}
		f.objective = string(control.Error)
	}
	if f.inputs == nil && cmd.Flags().Changed("input-dims") {
		return validation.Request{}, fail.Param("input-dims", cmd.Flag("input-dims").Value, "needs --inputs")
	}
	learner, err := f.setting.learner(f.setting.delta)
	request := validation.Request{
		Task:      control.Task{Problem: learner, Objective: control.Objective(f.objective), Budget: f.budget, Horizon: f.horizon},
		Policy:    f.setting.policy,
		Design:    verify.Design{Dims: f.dims, Resolution: f.resolution, Sim: f.engine.options(f.runs, nil)},
		InputDims: f.inputDims,
	}
	for _, name := range f.inputs {
		request.Inputs = append(request.Inputs, sim.Inputs(name))
	}
	return request, err
}

func (f *validateFlags) emit(cmd *cobra.Command, result validation.Result) error {
	var plans []sim.Plan
	for _, study := range result.Studies {
		plans = append(plans, study.Plans...)
	}
	f.engine.record(plans...)
	unused := []string{"report"}
	if f.budget == 0 {
		unused = append(unused, "budget")
	}
	if f.inputs == nil {
		unused = append(unused, "input-dims")
	}
	r := view.ValidationReport(result)
	r.Params = params(cmd, unused...)
	tuned := *f.setting
	tuned.policy = result.Policy
	r.Heading = fmt.Sprintf("Validation to t = %g: %s", f.horizon, &tuned)
	err := f.output.emit(cmd, r, func() chart.Figure { return view.ValidationFigure(r.Heading, result) })
	if err != nil || f.report == "" {
		return err
	}
	page, err := view.ValidationPage(result, r.Params)
	if err != nil {
		return err
	}
	return files.Write(f.report, page)
}
