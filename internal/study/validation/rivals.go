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
	rival := &Result{
		Name: string(found.Family), Policy: fmt.Sprint(found.Policy), Family: found.Family, Learner: l.Learner,
		Problem: l.Task.Problem, Final: found.Final, Value: found.Value, Low: math.NaN(), High: math.NaN(),
	}
	rival.Problem.Policy = found.Policy
	l.Ranking = append(l.Ranking, rival)
	if found.Family == control.Optimum {
		l.Best, l.Global, l.Lower = rival, found.Stop != control.BestFound, found.Lower
	} else if l.Best == nil || rival.Value < l.Best.Value {
		l.Best = rival
	}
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
			rival.Name, rival.Family, rival.Learner = name, control.Family(name), l.Learner
			l.Ranking = append(l.Ranking, rival)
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
	return rival, rival.follow(ctx, r.Task)
}
