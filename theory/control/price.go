package control

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/internal/margin"
)

// greedy buys every label that helps. Its price is no lower because the fall of θ underflows soon after.
var greedy = margin.Switching{Costate: 1, Price: 1e-290}

// maxMyopicHorizon is the limit on the horizon of [MyopicBudget].
const maxMyopicHorizon = 1e6

// MyopicBudget returns the oracle policy that queries when the expected fall of
// the error exceeds one price ν, chosen so that Q = rate·horizon at the horizon
// as d → ∞. The rate is in (0, 1] and the horizon in (0, 1e6]. The Policy of
// the problem is ignored.
//
// Where no price spends the budget, the policy spends less, and the warning says why.
func MyopicBudget(
	ctx context.Context, p model.Problem, rate, horizon float64,
) (_ model.Policy, warning string, err error) {
	err = cmp.Or(p.ValidateLearner(), p.Only("the myopic policy under a budget", isotropic),
		validateBudget(rate), validateHorizon(horizon, maxMyopicHorizon))
	if err != nil {
		return nil, "", err
	}
	p.Policy, p.Adaptive = nil, nil
	s := search{Task: Task{Problem: p, Objective: Error, Budget: rate, Horizon: horizon}}
	r, err := s.withinBudget(ctx, Myopic)
	spent := r.Final.Queries / horizon
	switch {
	case err != nil:
	case r.Stop == Slack:
		warning = fmt.Sprintf("the budget does not bind: every useful label is bought at a query rate of %.6g", spent)
	case r.Stop == PriceJump:
		warning = fmt.Sprintf("no price spends the budget: the query rate jumps past it from %.6g", spent)
	case r.Stop == Inexact:
		warning = fmt.Sprintf("the price may be off: its search expected an error of %.7g, and the policy gives %.7g",
			r.Estimate, r.Value)
	}
	return r.Policy, warning, err
}

// meetBudget finds the price of a query at which the [Myopic] rule or Adatron's [Optimum] has this query rate.
//
// The optimum queries where μ(t)·(the fall of θ) exceeds the price. Every such path conserves a positive price
// of time, which proves that it is the best for the queries that it spends, so one root in the price is enough.
func (t Task) meetBudget(ctx context.Context, family Family, budget float64) (Result, error) {
	start := margin.Start(t.Problem)
	p := path{learner: margin.NewLearner(t.Problem), horizon: t.Horizon, Switching: greedy}
	if t.exact() && t.Problem.Eta <= 2 && budget >= 1 {
		// A query lowers θ at every margin, also where it underflows.
		return Result{Policy: model.All{}, Estimate: math.NaN(), Stop: Solved}, nil
	}
	end, err := p.run(ctx, start, finePath)
	stop := Slack
	if err != nil || end[margin.Queries] > budget*t.Horizon {
		p.extremal = family == Optimum
		end, stop, err = p.setPrice(ctx, start, budget)
		if err != nil {
			return Result{}, err
		}
	}
	name := string(Optimum)
	if family == Myopic {
		name = fmt.Sprintf("myopic-budget:%g", t.Budget)
	}
	policy, err := p.policy(ctx, name, start)
	return Result{Policy: policy, Estimate: errorAt(end[margin.Angle]), Stop: stop}, err
}

// setPrice sets the lowest price that keeps to the budget, and returns where that path ends.
func (p *path) setPrice(
	ctx context.Context, start margin.Vector, budget float64,
) (end margin.Vector, stop Stop, failure error) {
	// The search is in x, with the price exp(−sinh x), because the price can be as low as a Gaussian tail.
	// The first x gives 0.23, which is about the fall of θ from one query, and the last gives 1e-285.
	const firstX, lastX, stride, near = 1.18, 7.18, 1.2, budgetTolerance / 100
	best, bestGap := math.NaN(), math.Inf(-1)
	overspent := func(x float64) float64 {
		p.Price = math.Exp(-math.Sinh(x))
		y, err := p.run(ctx, start, roughPath)
		if err == nil && y[margin.Queries]/p.horizon-budget <= 1e-3 {
			y, err = p.run(ctx, start, finePath)
		}
		if err != nil {
			failure = err
			return 1 // A path runs away by querying too much.
		}
		gap := y[margin.Queries]/p.horizon - budget
		if bestGap < gap && gap <= near {
			best, bestGap, end = p.Price, gap, y
		}
		if math.Abs(gap) <= near*budget {
			return 0
		}
		return gap
	}
	x, step := firstX, stride
	over := overspent(x) > 0
	if over {
		step = -stride
	}
	stop = Slack
	for ; math.Abs(x+step) < lastX+stride/2; x += step {
		if overspent(x+step) > 0 != over {
			if _, err := numeric.Root(overspent, x, x+step, 1e-14); err != nil {
				return end, stop, cmp.Or(ctx.Err(), err)
			}
			stop = PriceJump
			break
		}
	}
	if math.IsNaN(best) || ctx.Err() != nil {
		return end, stop, cmp.Or(ctx.Err(), failure, numeric.ErrNoBracket)
	}
	p.Price = best
	if bestGap > -budgetTolerance {
		stop = Solved
	}
	return end, stop, nil
}
