package control

import (
	"context"
	"fmt"
	"math"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory"
)

// Stop is the reason that a search ended.
type Stop string

// The reasons.
const (
	// Solved means that the policy follows from equations, with nothing to descend.
	Solved Stop = "solved"
	// Slack means that every label that helps is bought, and some budget is left.
	Slack Stop = "budget does not bind"
	// PriceJump means that the queries jump past the budget as the price falls, so it is underspent.
	PriceJump Stop = "no price fits"
	// Converged means a local optimum: a fresh descent gains less than 1e-8, relatively
	// (1e-5 on a mixture of more than 64 directions).
	Converged Stop = "converged"
	// Stalled means that no step lowers the objective, though its gradient is not negligible.
	Stalled Stop = "stalled"
	// WorkLimit means that the policy is the best found in the work allowed.
	WorkLimit Stop = "work limit"
	// Inexact means that the search's own equations miss [Result.Value] by more than
	// 1e-5, relatively. The value is true, but the family may hold a better policy.
	Inexact Stop = "inexact search"
	// Certified means that the value is within 0.2% of [Result.Lower].
	Certified Stop = "certified"
	// BestFound means that [Result.Lower] is further below, so a better policy is not ruled out.
	BestFound Stop = "best-found"
	// Failed means that there is no policy, for the reason in [Result.Err].
	Failed Stop = "failed"
)

// Result is the best policy found in one family.
type Result struct {
	Family Family
	Policy model.Policy
	// Value is the objective at Final, which [theory.Limit] computed from the Policy.
	Value float64
	Final model.Point
	// Estimate is the value that the search's own equations gave, or NaN.
	Estimate float64
	// Lower is a cost that no policy beats, for the [Optimum] of the [Cost], and otherwise
	// NaN. It rests on sampled residuals: a numerical certificate, not a proof.
	Lower float64
	// Certificate is the bound that the grid gave, as it gave it, or NaN. Lower is at least that, unless it is refuted.
	Certificate float64
	Stop        Stop
	// Err says why the family has no policy, as when q runs away. Value is then NaN.
	Err error
}

// Refuted reports whether the policy costs less than the Certificate allows. The grid's sampling
// has then missed something, such as a jump of the rule, and Lower does not rest on it.
func (r Result) Refuted() bool { return r.Certificate > r.Value }

// budgetTolerance is the most by which a query rate may miss a budget that binds.
const budgetTolerance = 2e-7

// agreement is the most, relatively, by which a search's own value may miss that of its policy.
const agreement = 1e-5

// Optimize returns the best policy of each family, in the order given, or of all
// [Task.Families] if none is. A result does not depend on which others are asked for.
// It uses one core, and returns an error only for a bad request or if cancelled.
func Optimize(ctx context.Context, t Task, families ...Family) ([]Result, error) {
	if err := t.Validate(); err != nil {
		return nil, err
	}
	if len(families) == 0 {
		families = t.Families()
	}
	for _, family := range families {
		if err := t.validateFamily(family); err != nil {
			return nil, err
		}
	}
	t.Problem.Policy, t.Problem.Adaptive = nil, nil
	s := search{Task: t.withDefaults(), best: map[sizedFamily]candidate{}}
	results := make([]Result, len(families))
	for i, family := range families {
		r, err := s.solve(ctx, family)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if err != nil {
			nan := math.NaN()
			r = Result{Value: nan, Estimate: nan, Lower: nan, Certificate: nan, Stop: Failed}
			r.Err = fmt.Errorf("%s: %w", family, err)
		}
		r.Family = family
		results[i] = r
	}
	return results, nil
}

func (s *search) solve(ctx context.Context, family Family) (Result, error) {
	if family == Optimum && !s.exact() {
		return s.cheapest(ctx)
	}
	r, err := s.withinBudget(ctx, family)
	if err != nil || family != Optimum {
		return r, err
	}
	if r.Stop == Inexact || r.Stop == PriceJump {
		return r, fail.NoAnswer("its equations are too ill-conditioned here: they give %.7g, and their policy %.7g",
			r.Estimate, r.Value)
	}
	if s.Objective == Cost {
		r.Lower = r.Estimate * (1 - agreement)
	}
	return r, nil
}

// withinBudget searches a family, and replays the policy found. If the replay
// misses the budget, it searches again with the budget moved by the miss.
func (s *search) withinBudget(ctx context.Context, family Family) (Result, error) {
	const attempts, slack = 6, 1e-5
	aim := s.Budget
	for attempt := 1; ; attempt++ {
		found, err := s.find(ctx, family, aim)
		if err != nil {
			return Result{}, err
		}
		r, err := s.replay(ctx, found)
		if err != nil {
			return Result{}, err
		}
		over := r.Final.Queries/s.Horizon - s.Budget
		under := over < -slack || over < 0 && (found.Stop == Slack || attempt == attempts)
		if s.Objective == Cost || math.Abs(over) <= budgetTolerance || under {
			return r, nil
		}
		if attempt == attempts {
			return Result{}, fmt.Errorf("the query rate stays %.2g above the budget", over)
		}
		aim = max(aim-over, aim/2)
	}
}

// find returns the Policy, Estimate and Stop of a family, at this query rate if the task has a budget.
func (s *search) find(ctx context.Context, family Family, budget float64) (Result, error) {
	switch {
	case family != Myopic && family != Optimum:
		return s.bestSchedule(ctx, family, budget)
	case s.Objective == Error:
		return s.meetBudget(ctx, family, budget)
	case family == Myopic:
		policy := model.MyopicCost(s.Problem.Delta, s.Problem.Noise)
		return Result{Policy: policy, Estimate: math.NaN(), Stop: Solved}, nil
	case s.Problem.Delta == 0:
		return Result{Policy: model.All{}, Stop: Solved}, nil
	}
	return s.cheapestExtremal(ctx)
}

// replay completes what a search found, by running its policy through the accurate integrator.
func (t Task) replay(ctx context.Context, r Result) (Result, error) {
	t.Problem.Policy = r.Policy
	limit, err := theory.Limit(ctx, t.Problem, []float64{t.Horizon})
	if err != nil {
		return Result{}, err
	}
	r.Final = limit.Points[0]
	r.Value, r.Lower, r.Certificate = t.Value(r.Final), math.NaN(), math.NaN()
	// This is false for NaN, the estimate of a policy that took no search.
	if math.Abs(r.Value-r.Estimate) > agreement*r.Value+1e-10*t.Horizon && r.Stop != PriceJump {
		r.Stop = Inexact
	}
	return r, nil
}
