package sim

import (
	"context"

	"github.com/margincheck/margincheck/model"
)

// InLanes returns the runs of one pack, or nil if it gave up.
// An ensemble would hide that, by repeating them one by one.
func InLanes(ctx context.Context, p model.Problem, o Options) (runs [][]model.Point) {
	plan, err := NewPlan(p, o)
	outcomes := make([]outcome, o.Runs)
	if err != nil || !newPack(p, o, plan, o.Runs).run(ctx, 0, outcomes, &progress{advanced: func(float64) {}}) {
		return nil
	}
	for _, run := range outcomes {
		runs = append(runs, run.points)
	}
	return runs
}
