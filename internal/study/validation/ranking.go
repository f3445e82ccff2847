package validation

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory"
	"github.com/margincheck/margincheck/theory/control"
)

// Ranking holds what a policy is measured against.
type Ranking struct {
	Families []control.Result // the tuned families that have a policy, best first
	// Best is the optimum if the task has that family, and otherwise the best of the others.
	// Its Value is NaN if there is neither.
	Best     control.Result
	BestPath []model.Point
	warnings []string
}

// Global reports whether no policy can do better than Best, or by at most the 0.2% of a narrow bound.
func (r Ranking) Global() bool {
	return r.Best.Family == control.Optimum && r.Best.Stop != control.BestFound
}

// certificate reports whether Best.Lower, and not Best.Value, is what no policy can beat.
func (r Ranking) certificate() bool {
	return r.Best.Stop == control.Certified || r.Best.Stop == control.BestFound
}

// BestName says what a gap is measured from.
func (r Ranking) BestName() string {
	if r.Global() {
		return "the global optimum"
	}
	if r.certificate() {
		return "the best policy found"
	}
	return "the best schedule found"
}

func rank(ctx context.Context, task control.Task, times []float64) (Ranking, error) {
	results, err := control.Optimize(ctx, task)
	r := Ranking{Best: control.Result{Value: math.NaN(), Lower: math.NaN()}}
	if errors.Is(err, model.ErrNoAnswer) {
		r.warnings = append(r.warnings, "no family is in the ranking: "+err.Error())
	} else if err != nil {
		return Ranking{}, err
	}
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
