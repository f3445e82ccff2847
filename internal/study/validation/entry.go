package validation

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/margincheck/margincheck/internal/catalog"
	"github.com/margincheck/margincheck/internal/num/search"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/control"
)

// Entry is a policy of a league, whose parameters may be still to choose.
type Entry struct {
	catalog.Family
	// Build gives a learner the policy with one value for each parameter. Any warnings are for the user.
	Build func(ctx context.Context, learner model.Problem, x []float64) (_ model.Problem, warnings []string, _ error)
}

// Named returns the entry of a policy as a user types it.
func Named(text string, task control.Task) (Entry, error) {
	family, err := catalog.NewFamily(text, task.Problem, task.Horizon)
	if strings.EqualFold(family.Given, "myopic-budget") && task.Budget > 0 {
		family.Parameters = nil
		family.Text = func([]float64) string { return fmt.Sprintf("myopic-budget:%g", task.Budget) }
	}
	build := func(ctx context.Context, learner model.Problem, x []float64) (model.Problem, []string, error) {
		return catalog.WithPolicy(ctx, learner, family.Text(x), task.Horizon)
	}
	return Entry{family, build}, err
}

// parameters returns all that is chosen for an entry: its own parameters, and then the learner's.
func (r Request) parameters(e Entry) []search.Parameter {
	return slices.Concat(e.Parameters, r.Learners.Parameters)
}

func (r Request) tunable(e Entry) bool { return e.Tunable() || r.Learners.Parameters != nil }

// build returns an entry's problem, for one value of each of its [Request.parameters].
func (r Request) build(ctx context.Context, e Entry, x []float64) (_ model.Problem, warnings []string, _ error) {
	own := len(e.Parameters)
	learner, err := r.Learners.With(r.Task.Problem, x[own:])
	if err != nil {
		return model.Problem{}, nil, err
	}
	return e.Build(ctx, learner, x[:own])
}

// describe names the policy and the learner that have these values. The learner is empty if it is not tuned.
func (r Request) describe(e Entry, x []float64) (policy, learner string) {
	own := len(e.Parameters)
	return e.Text(x[:own]), search.Assignments(r.Learners.Parameters, x[own:])
}

// withLearner adds the parameters of a tuned learner to the name of a policy.
func withLearner(policy, learner string) string {
	if learner == "" {
		return policy
	}
	return fmt.Sprintf("%s (%s)", policy, learner)
}
