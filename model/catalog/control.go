package catalog

import (
	"context"
	"errors"
	"strconv"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/control"
)

func controlEntries() []entry {
	return []entry{{"myopic-budget:RATE", buildMyopicBudget}}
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
		return fail.Param("policy", strconv.Quote(r.text), "%s %s", subject, bad.Reason)
	}
	if warning != "" {
		r.warnings = append(r.warnings, r.text+": "+warning)
	}
	r.problem.Policy = policy
	return err
}
