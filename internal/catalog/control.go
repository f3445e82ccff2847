package catalog

import (
	"context"
	"errors"
	"fmt"

	"github.com/margincheck/margincheck/internal/policy/schedule"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/control"
)

func buildMyopicCost(_ context.Context, r *request) error {
	_, err := r.numbers()
	r.problem.Policy = model.MyopicCost(r.problem.Delta, r.problem.Noise)
	return err
}

func buildMyopicBudget(ctx context.Context, r *request) error {
	rate, err := r.numbers()
	if err != nil {
		return err
	}
	policy, warning, err := control.MyopicBudget(ctx, r.problem, rate[0], r.horizon)
	if bad, ok := errors.AsType[*model.ParamError](err); ok {
		subject := "RATE"
		if bad.Param == "horizon" {
			subject = "the last time is " + bad.Value + ", and"
		}
		return r.refuse("%s %s", subject, bad.Reason)
	}
	if warning != "" {
		r.warnings = append(r.warnings, r.text+": "+warning)
	}
	r.problem.Policy = policy
	return err
}

func buildSchedule(_ context.Context, r *request) error {
	if r.argument == "" {
		return r.refuse("write it as %s, with a file that margincheck optimize saved", r.usage)
	}
	schedule, notes, err := schedule.Read(r.argument)
	if err != nil {
		return err
	}
	r.problem.Policy, r.warnings = schedule, append(r.warnings, notes...)
	// A spreadsheet keeps only some digits of the last end.
	if end := schedule.Blocks[len(schedule.Blocks)-1].End; r.horizon > end*(1+1e-6) {
		r.warnings = append(r.warnings, fmt.Sprintf(
			"the schedule in %s ends at t = %g, so its last block stays in force from then on", r.argument, end))
	}
	return nil
}
