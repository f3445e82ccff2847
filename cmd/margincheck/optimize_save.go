package main

import (
	"context"
	"fmt"

	"github.com/margincheck/margincheck/internal/freeze"
	"github.com/margincheck/margincheck/internal/schedulefile"
	"github.com/margincheck/margincheck/internal/scheduleview"
	"github.com/margincheck/margincheck/theory/control"
)

// saveBestSchedule writes one result of a row, and returns a note that says which.
func saveBestSchedule(ctx context.Context, path string, row scheduleview.Row) (string, error) {
	best := row.Results[0]
	for _, r := range row.Results[1:] {
		if betterToSave(r, best) {
			best = r
		}
	}
	if best.Err != nil {
		return "", best.Err
	}
	schedule, final, err := freeze.Schedule(ctx, row.Task, best)
	if err != nil {
		return "", fmt.Errorf("cannot save %s: %w", best.Family, err)
	}
	note := fmt.Sprintf("Saved %s in %s, as a %v. Replayed on this problem, its %s is %.6g.",
		best.Family, path, schedule, row.Task.Objective, row.Task.Value(final))
	return note, schedulefile.Write(path, schedule)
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
