package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/chart"
	"github.com/margincheck/margincheck/cmd/margincheck/internal/view"
	"github.com/margincheck/margincheck/internal/study/laws"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/model/catalog"
	"github.com/margincheck/margincheck/sim"
)

func lawsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "laws",
		Short: "Show a large-time law beside what the ODE and SGD give",
		Long: `Show the constants of a large-time law beside what the ODE and SGD give.

There are laws for adatron under myopic-cost, k-over-t:K, inner:K and all, for
logistic under myopic-cost (a conjecture), and for hebb and perceptron under all.
Where there is none, the exit status is 2 and the message says why.`,
		Example: `  margincheck laws --eta 2 --delta 0.1 --plot approach.svg
  margincheck laws --rule logistic --runs 0
  margincheck laws --eta 2 --delta 0.4 --policy k-over-t:best`,
		Args: cobra.NoArgs,
	}
	setting, engine := &problemFlags{learnerFlags: addLearnerFlags(cmd)}, addEngineFlags(cmd)
	addDeltaFlag(cmd, &setting.delta)
	addFlag(cmd, "policy", word, &setting.policy, "query policy (default myopic-cost, or all for hebb and perceptron)")
	output := addOutputFlags(cmd, "the approach to each constant")
	var design laws.Design
	var dims []int
	runs := 20
	addHorizonFlag(cmd, &design.Horizon)
	cmd.Flag("horizon").Usage = "last time T of SGD (default as far as a few seconds allow, up to 1e12)"
	addFlag(cmd, "dims", listOf(whole), &dims, "dimensions D1,D2,… (default 32,128,512, or 1000,4000 for k-over-t)")
	addFlag(cmd, "runs", whole.where(func(n int) bool { return n >= 0 }, "must be at least 0"), &runs,
		"number of runs at each dimension; 0 leaves out SGD")

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if !cmd.Flags().Changed("policy") {
			setting.policy = policyWithLaw(setting.rule)
		}
		p, err := setting.problem(cmd, max(design.Horizon, laws.LeastHorizon))
		if err != nil {
			return err
		}
		if dims == nil {
			dims = dimsForLaw(p.Policy)
		}
		for _, d := range slices.Sorted(slices.Values(dims)) {
			if runs > 0 {
				design.Sizes = append(design.Sizes, laws.Size{D: d, Runs: runs})
			}
		}
		design.Sim = engine.options(runs, nil)
		var clear func()
		design.Sim.Progress, clear = progress(cmd)
		study, err := laws.Run(cmd.Context(), p, design)
		clear()
		if err != nil {
			return err
		}
		if study.LimitErr != nil {
			warn(cmd, "the ODE is left out: "+study.LimitErr.Error())
		}
		warn(cmd, view.Stalls(study)...)

		r := view.LawReport(study)
		r.Heading = "Large-time law: " + setting.String()
		if runs > 0 {
			var plans []sim.Plan
			for _, e := range study.Ensembles {
				plans = append(plans, e.Plan)
			}
			engine.record(plans...)
			r.Heading += fmt.Sprintf("; %s at each d", plural(runs, "run"))
		}
		design.Horizon = study.Window.To
		r.Params = params(cmd)
		return output.emit(cmd, r, func() chart.Figure { return view.LawFigure(r.Heading, study) })
	}
	return cmd
}

func policyWithLaw(ruleName string) string {
	switch rule, _ := catalog.Rule(ruleName); rule.(type) { // An unknown rule is reported later.
	case model.Hebb, model.Perceptron:
		return "all"
	}
	return "myopic-cost"
}

// dimsForLaw keeps the K/t rule clear of the small dimensions at which it stalls.
func dimsForLaw(policy model.Policy) []int {
	if _, ok := policy.(model.KOverT); ok {
		return []int{1000, 4000}
	}
	return []int{32, 128, 512}
}
