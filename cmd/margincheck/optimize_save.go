package main

import (
	"context"
	"fmt"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/view"
	"github.com/margincheck/margincheck/internal/policy/schedule"
	"github.com/margincheck/margincheck/theory/control"
)

// saveBestSchedule writes one result of a row, and returns a note that says which.
func saveBestSchedule(ctx context.Context, path string, row view.ScheduleRow) (string, error) {
	best := row.Results[0]
	for _, r := range row.Results[1:] {
		if betterToSave(r, best) {
			best = r
		}
	}
	if best.Err != nil {
		return "", best.Err
	}
	frozen, final, err := schedule.Freeze(ctx, row.Task, best)
	if err != nil {
		return "", fmt.Errorf("cannot save %s: %w", best.Family, err)
	}
	note := fmt.Sprintf("Saved %s in %s, as a %v. Replayed on this problem, its %s is %.6g.",
		best.Family, path, frozen, row.Task.Objective, row.Task.Value(final))
	return note, schedule.Write(path, frozen)
}

// betterToSave prefers a family that a file holds exactly to one that reads the
// state, and then the lower value.
func betterToSave(a, b control.Result) bool {
	exact := func(r control.Result) bool { return r.Family != control.Myopic && r.Family != control.Optimum }
	switch {
	case a.Err != nil || b.Err != nil:
		return a.Err == nil
	case exact(a) != exact(b):
		return exact(a)
	}
	return a.Value < b.Value
}
