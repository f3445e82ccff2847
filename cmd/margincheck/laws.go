package main

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/view"
	"github.com/margincheck/margincheck/internal/study/laws"
	"github.com/margincheck/margincheck/sim"
)

func lawsCommand() *command {
	c := newCommand(&cobra.Command{
		Use:   "laws",
		Short: "Show a large-time law beside what the ODE and SGD give",
		Long: `Show the constants of a large-time law beside what the ODE and SGD give.
A law says how the error and the cost behave as t → ∞, in the limit d → ∞.

There are laws for adatron, logistic, perceptron and hebb under myopic-cost and
all, for adatron under k-over-t:K and inner:K, and for kinouchi-caticha under
all. Many take label noise and decay, and some a rate that falls as 1/t.
Where there is none, the exit status is 2 and the message says why.`,
		Example: `  margincheck laws --eta 2 --delta 0.1 --plot approach.svg
  margincheck laws --rule logistic --runs 0
  margincheck laws --eta 2 --delta 0.4 --policy k-over-t:best
  margincheck laws --eta 2 --delta 0.2 --label-noise probit:0.5 --eta-schedule anneal:20`,
	})
	f := addProblemFlags(c, "")
	c.Flag("policy").Usage = "query policy (default myopic-cost, or all for hebb, perceptron and kinouchi-caticha)"
	design := laws.Design{Approach: true}
	addEngineFlags(c, &design.Sim)
	var dims []int
	runs := 20
	addHorizonFlag(c, &design.Horizon)
	c.Flag("horizon").Usage = "last time T of SGD (default as far as a few seconds allow, up to 1e12)"
	addFlag(c, "dims", listOf(whole), &dims, "dimensions D1,D2,… (default 32,128,512, or 1000,4000 for k-over-t)")
	addFlag(c, "runs", atLeast(0), &runs, "number of runs at each dimension; 0 leaves out SGD")
	c.addOutputFlags("the approach to each constant")

	c.prepare = func(ctx context.Context, _ []string) error {
		if f.resolveLearner(0) == nil && !c.given("policy") {
			f.policy = laws.DefaultPolicy(f.Rule)
		}
		if err := f.resolve(ctx, c, max(design.Horizon, laws.LeastHorizon)); err != nil {
			return err
		}
		if dims == nil {
			dims = laws.DefaultDims(f.Policy)
		}
		for _, d := range slices.Sorted(slices.Values(dims)) {
			if runs > 0 {
				design.Sizes = append(design.Sizes, laws.Size{D: d, Runs: runs})
			}
		}
		return nil
	}
	c.run = func(ctx context.Context) (*view.Result, error) {
		study, err := laws.Run(ctx, f.Problem, design)
		if err != nil {
			return nil, err
		}
		var plans []sim.Plan
		for _, e := range study.Ensembles {
			plans = append(plans, e.Plan)
		}
		recordPlans(&design.Sim, plans...)
		design.Horizon = study.Window.To
		return view.Laws(f.named(), study), nil
	}
	return c
}
