package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
	"github.com/margincheck/margincheck/cmd/margincheck/internal/view"
	"github.com/margincheck/margincheck/internal/catalog"
	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/files"
	"github.com/margincheck/margincheck/internal/num/search"
	"github.com/margincheck/margincheck/internal/study/validation"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/theory/control"
)

// numberOrRange is the kind of a flag that may be tuned. It is reported as a number if it is one.
var numberOrRange = kind[string]{number.name, word.parse, func(text string) report.Value {
	if x, err := number.parse(text); err == nil {
		return number.value(x)
	}
	return report.Text(text)
}}

// resolveLearners gives a request the learners to tune, and the first of them as its problem.
func (f *problemFlags) resolveLearners(eta string, r *validation.Request) (err error) {
	f.setting.Horizon = r.Task.Horizon
	if r.Learners, err = catalog.NewLearners(eta, f.setting); err != nil {
		return err
	}
	typed := f.setting
	f.Eta, f.setting = r.Learners.At(search.First(r.Learners.Parameters))
	err = f.resolveLearner(r.Task.Horizon)
	r.Task.Problem, f.setting = f.Problem, typed
	return err
}

func validateCommand() *command {
	c := newCommand(&cobra.Command{
		Use:   "validate",
		Short: "Check, tune and rank policies against the optimum",
		Long: `Check, tune and rank policies against the optimum.

It says how far each policy is from the best possible one, and how its cost grows
at large times. A formula with ranges or grids is tuned first, and so is a policy
that is named without its parameter.

It then checks these numbers against simulations of SGD at growing dimensions. The
exit status is 0 if the checks pass, 1 if one fails, and 3 if the simulations are
too noisy to tell. A poor policy passes too, if its numbers are right.`,
		Example: `  margincheck validate --policy 'expr:abs(margin) < 3/(1+t)' --delta 0.2 --report mine.html
  margincheck validate --policy inner --policy 'mine=expr:abs(margin) < k/t^a; k = 1..30; a = 0.2..2'
  margincheck validate --policy inner:0.2 --objective error --budget 0.2 --inputs sign,uniform`,
	})
	f := addLearnerFlags(c)
	eta := "1"
	c.Flag("eta").Value = &flagValue[string]{kind: numberOrRange, target: &eta}
	c.Flag("eta").Usage += ", or a range LO..HI over which to tune it with each policy"
	f.addPriceFlag(c)
	policies := c.Flags().StringArray("policy", []string{"inner:1"},
		"a query policy, or NAME=POLICY to name it; one without its parameter is tuned; "+
			"repeat the flag for a league: "+policyForms(problemPolicies))
	f.addInputFlags(c)
	f.addNetworkFlags(c)
	request := validation.Request{InputDims: []int{64, 128, 256}}
	request.Task = control.Task{Objective: control.Cost, Horizon: 10}
	task, page := &request.Task, ""
	rate := number.where(func(x float64) bool { return 0 < x && x <= 1 }, "must be a query rate, above 0 and at most 1")
	addHorizonFlag(c, &task.Horizon)
	addFlag(c, "objective", oneOf(control.Cost, control.Error), &task.Objective,
		"what to rank by: cost, or error under a budget")
	addFlag(c, "budget", rate, &task.Budget,
		"query rate allowed; it implies --objective error (default the last policy's own)")
	addStudyFlags(c, &request.Design)
	addFlag(c, "inputs", listOf(oneOf(sim.Gaussian, sim.Sign, sim.Uniform)), &request.Inputs,
		"repeat the study with these inputs: sign (±1), uniform, or both")
	addFlag(c, "input-dims", listOf(whole), &request.InputDims,
		"dimensions for --inputs, which need the slower vector engine")
	addFlag(c, "report", outputFile, &page, "write the tables and figures to this self-contained HTML file")
	c.addOutputFlags("the policies over the optimum")

	c.prepare = func(ctx context.Context, _ []string) error {
		task.Objective = objective(c, task.Objective)
		c.omitUnlessGiven("budget", "runs") // The same flags choose each policy's number of runs again.
		if c.given("budget") && task.Objective == control.Cost {
			return fail.Param("budget", task.Budget,
				"goes with --objective error; the cost has a price, --delta, in its place")
		}
		if request.Inputs == nil {
			if err := c.refuse("needs --inputs", "input-dims"); err != nil {
				return err
			}
		}
		if err := f.resolveLearners(eta, &request); err != nil {
			return err
		}
		for _, text := range *policies {
			entry, err := validation.Named(text, *task)
			if err != nil {
				return err
			}
			request.Entries = append(request.Entries, entry)
		}
		return request.Check(ctx)
	}
	c.run = func(ctx context.Context) (*view.Result, error) {
		league, err := validation.Run(ctx, request)
		if err != nil {
			return nil, err
		}
		var plans []sim.Plan
		for _, result := range league.Policies {
			for _, study := range result.Studies {
				plans = append(plans, study.Plans...)
			}
		}
		recordPlans(&request.Design.Sim, plans...)
		r := view.Validation(league)
		if c.inSweep {
			r.Rows = view.Policies(league)
		}
		if page == "" {
			return r, nil
		}
		html, err := view.ValidationPage(league, c.params(), *policies)
		if err == nil {
			err = files.Write(page, html)
		}
		return r, err
	}
	return c
}
