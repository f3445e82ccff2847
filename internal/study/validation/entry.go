package validation

import (
	"context"
	"fmt"
	"strings"

	"github.com/margincheck/margincheck/internal/catalog"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/control"
)

// Entry is a policy of a league, whose parameters may be still to choose.
type Entry struct {
	catalog.Family
	// Build takes one value for each parameter. Any warnings are for the user.
	Build func(ctx context.Context, x []float64) (_ model.Problem, warnings []string, _ error)
}

// Named returns the entry of a policy as a user types it.
func Named(text string, task control.Task) (Entry, error) {
	family, err := catalog.NewFamily(text, task.Problem, task.Horizon)
	if strings.EqualFold(family.Given, "myopic-budget") && task.Budget > 0 {
		family.Parameters = nil
		family.Text = func([]float64) string { return fmt.Sprintf("myopic-budget:%g", task.Budget) }
	}
	build := func(ctx context.Context, x []float64) (model.Problem, []string, error) {
		return catalog.WithPolicy(ctx, task.Problem, family.Text(x), task.Horizon)
	}
	return Entry{family, build}, err
}
