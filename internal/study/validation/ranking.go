package validation

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory"
	"github.com/margincheck/margincheck/theory/control"
)

// Ranking holds what a policy is measured against.
type Ranking struct {
	Families []control.Result // the tuned families that have a policy, best first
	// Best is the global optimum if that is known, and otherwise the best family.
	// Its Value is NaN if there is neither.
	Best     control.Result
	BestPath []model.Point
	warnings []string
}

// Global reports whether no policy can do better than Best.
func (r Ranking) Global() bool {
	return r.Best.Family == control.Optimum && r.Best.Stop != control.BestFound
}

func rank(ctx context.Context, task control.Task, times []float64) (Ranking, error) {
	results, err := control.Optimize(ctx, task)
	if err != nil {
		return Ranking{}, err
	}
	r := Ranking{Best: control.Result{Value: math.NaN()}}
	for _, result := range results {
		switch {
		case result.Err != nil:
			r.warnings = append(r.warnings, "left out of the ranking: "+result.Err.Error())
		case result.Family == control.Optimum:
			r.Best = result
		default:
			r.Families = append(r.Families, result)
		}
	}
	slices.SortStableFunc(r.Families, func(a, b control.Result) int { return cmp.Compare(a.Value, b.Value) })
	if r.Best.Family != control.Optimum {
		if len(r.Families) == 0 {
			return r, nil
		}
		r.Best = r.Families[0]
	}
	p := task.Problem
	p.Policy = r.Best.Policy
	limit, err := theory.Limit(ctx, p, times)
	r.BestPath = limit.Points
	return r, err
}

// tie is the relative difference below which two values rank alike. It is the
// accuracy to which package control vouches for its optimum.
const tie = 1e-5

// Gap returns the policy's value over the best one, less 1. It is NaN if the
// policy overspends, since the two then answer different questions.
func (r Result) Gap() float64 {
	switch {
	case r.Overspends():
		return math.NaN()
	case math.Abs(r.Value()-r.Ranking.Best.Value) <= r.rounding():
		return 0
	}
	return r.Value()/r.Ranking.Best.Value - 1
}

// rounding is the difference in the objective that means nothing.
func (r Result) rounding() float64 {
	if r.Task.Objective == control.Cost {
		return tie*r.Value() + 1e-10*r.Task.Horizon
	}
	// Each side may miss the budget by its slack. The error goes roughly as
	// exp(−cQ), so its elasticity in Q is about its own logarithm.
	elasticity := 1 - math.Log(r.Value())
	return r.Value() * (tie + 2*elasticity*budgetSlack/r.Task.Budget)
}

// Overspends reports whether the policy buys more labels than the budget allows.
func (r Result) Overspends() bool { return overspend(r.Task, r.Final()) > 0 }

// Ahead returns the number of tuned families that beat the policy.
func (r Result) Ahead() (n int) {
	for _, family := range r.Ranking.Families {
		if family.Value < r.Value()-r.rounding() {
			n++
		}
	}
	return n
}
