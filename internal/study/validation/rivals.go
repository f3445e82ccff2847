package validation

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/margincheck/margincheck/internal/catalog"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/control"
)

// addRivals enters the best policy of each family of package control.
func (l *League) addRivals(ctx context.Context) error {
	results, err := control.Optimize(ctx, l.Task)
	if errors.Is(err, model.ErrNoAnswer) {
		l.Warnings = append(l.Warnings, "the ranking has no rivals: "+err.Error())
		return nil
	}
	for _, found := range results {
		l.addRival(found)
	}
	if err != nil || l.Best == nil {
		return err
	}
	return l.Best.follow(ctx, l.Task)
}

func (l *League) addRival(found control.Result) {
	if found.Err != nil {
		l.Warnings = append(l.Warnings, "left out of the ranking: "+found.Err.Error())
		return
	}
	if found.Refuted() {
		l.Warnings = append(l.Warnings, fmt.Sprintf("the numerical lower bound of %.6g is wrong, "+
			"since a policy costs %.6g; only the bound from the Bayes rate is used",
			found.Certificate, found.Value))
	}
	rival := &Result{
		Policy: fmt.Sprint(found.Policy), Learner: l.Learner, Problem: l.Task.Problem,
		Final: found.Final, Value: found.Value, Low: math.NaN(), High: math.NaN(),
	}
	rival.Problem.Policy = found.Policy
	rival = l.enter(rival, found.Family)
	if found.Family == control.Optimum {
		l.Best, l.Global, l.Lower = rival, found.Stop != control.BestFound, found.Lower
	} else if l.Best == nil || rival.Value < l.Best.Value {
		l.Best = rival
	}
}

// enter adds the best policy of a family to the ranking, and returns its row. That is the row of
// an earlier family if both reach the same value with the same queries and mistakes.
func (l *League) enter(rival *Result, family control.Family) *Result {
	near := func(a, b float64) bool { return math.Abs(a-b) <= 1e-3*b+1e-6*l.Task.Horizon }
	i := slices.IndexFunc(l.Ranking, func(other *Result) bool {
		return math.Abs(other.Value-rival.Value) <= l.accuracy(rival.Value) &&
			near(other.Final.Queries, rival.Final.Queries) && near(other.Final.Mistakes, rival.Final.Mistakes)
	})
	if i >= 0 && family != control.Optimum {
		rival = l.Ranking[i]
	} else {
		l.Ranking = append(l.Ranking, rival)
	}
	rival.Families = append(rival.Families, family)
	rival.Name = rival.FamilyNames() + parametersOf(rival.Problem.Policy)
	return rival
}

// FamilyNames lists the families of a rival.
func (r *Result) FamilyNames() string {
	var names []string
	for _, family := range r.Families {
		names = append(names, string(family))
	}
	return strings.Join(names, ", ")
}

// parametersOf returns the parameters of a rival's policy in brackets, with few digits.
func parametersOf(policy model.Policy) string {
	switch p := policy.(type) {
	case model.Random:
		return fmt.Sprintf(" (P = %.4g)", p.P)
	case model.Inner:
		return fmt.Sprintf(" (K = %.4g)", p.K)
	case model.KOverT:
		return fmt.Sprintf(" (K = %.4g)", p.K)
	case model.Band:
		return fmt.Sprintf(" (LO = %.4g, HI = %.4g)", p.Lo, p.Hi)
	case model.Schedule:
		return fmt.Sprintf(" (%d blocks)", len(p.Blocks))
	}
	return ""
}

// addBuiltInRivals is addRivals for a network, which package control does not cover.
// It tunes a few built-in policies, but none that is in the league already.
func (l *League) addBuiltInRivals(ctx context.Context, r Request) error {
	r.Task, r.Learners, r.Design.Sim.Progress = l.Task, catalog.Learners{}, nil
	for _, name := range []string{"none", "all", "random", "inner", "k-over-t", "myopic-cost"} {
		if slices.ContainsFunc(l.Policies, func(p *Result) bool { return strings.EqualFold(p.Given, name) }) {
			continue
		}
		rival, err := r.tuneRival(ctx, name)
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case err != nil:
			l.Warnings = append(l.Warnings, fmt.Sprintf("left out of the ranking: %s: %v", name, err))
		case !l.overspends(rival):
			rival.Learner = l.Learner
			l.enter(rival, control.Family(name))
		}
	}
	return nil
}

func (r Request) tuneRival(ctx context.Context, name string) (*Result, error) {
	entry, err := Named(name, r.Task)
	if err != nil {
		return nil, err
	}
	r.Entries = []Entry{entry}
	rival, err := r.choose(ctx, 0)
	if err != nil {
		return nil, err
	}
	return rival, rival.solve(ctx, r.Task)
}
