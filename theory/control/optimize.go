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

// unbounded returns a result with no bound.
func unbounded(f proposal, value float64) Result {
	nan := math.NaN()
	return Result{Policy: f.policy, Value: value, Estimate: f.estimate, Lower: nan, Certificate: nan, Stop: f.stop}
}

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
	s := search{Task: t.withDefaults(), best: map[Family]candidate{}}
	results := make([]Result, len(families))
	for i, family := range families {
		r, err := s.solve(ctx, family)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if err != nil {
			r = unbounded(proposal{estimate: math.NaN(), stop: Failed}, math.NaN())
			r.Err = fmt.Errorf("%s: %w", family, err)
		}
		r.Family = family
		results[i] = r
	}
	return results, nil
}

func (s *search) solve(ctx context.Context, family Family) (Result, error) {
	switch family {
	case Myopic:
		return s.replay(ctx, s.myopic)
	case Optimum:
		if !s.exact() {
			return s.cheapest(ctx)
		}
		r, err := s.replay(ctx, s.optimum)
		if s.Objective == Cost {
			r.Lower = r.Estimate * (1 - agreement)
		}
		if r.Stop == Inexact || r.Stop == PriceJump {
			err = fail.NoAnswer("its equations are too ill-conditioned here: they give %.7g, and their policy %.7g",
				r.Estimate, r.Value)
		}
		return r, err
	}
	return s.replay(ctx, func(ctx context.Context, budget float64) (proposal, error) {
		return s.find(ctx, family, budget)
	})
}

// proposal is a policy that the accurate integrator has yet to run.
type proposal struct {
	policy   model.Policy
	estimate float64
	stop     Stop
}

// finder searches for a policy whose query rate is at most the budget, if the task has one.
type finder func(ctx context.Context, budget float64) (proposal, error)

// replay runs a policy through the accurate integrator. If that finds the budget
// missed, it asks again with the budget moved by the miss. If it finds another value, it says so.
func (t Task) replay(ctx context.Context, find finder) (Result, error) {
	const attempts, slack = 6, 1e-5
	aim, p := t.Budget, t.Problem
	for attempt := 1; ; attempt++ {
		f, err := find(ctx, aim)
		if err != nil {
			return Result{}, err
		}
		p.Policy = f.policy
		limit, err := theory.Limit(ctx, p, []float64{t.Horizon})
		if err != nil {
			return Result{}, err
		}
		final := limit.Points[0]
		over := final.Queries/t.Horizon - t.Budget
		under := over < -slack || over < 0 && (f.stop == Slack || attempt == attempts)
		if t.Objective == Cost || math.Abs(over) <= budgetTolerance || under {
			r := unbounded(f, t.Value(final))
			r.Final = final
			// This is false for NaN, the estimate of a policy that took no search.
			if math.Abs(r.Value-f.estimate) > agreement*r.Value+1e-10*t.Horizon && f.stop != PriceJump {
				r.Stop = Inexact
			}
			return r, nil
		}
		if attempt == attempts {
			return Result{}, fmt.Errorf("the query rate stays %.2g above the budget", over)
		}
		aim = max(aim-over, aim/2)
	}
}
