package control

import (
	"context"

	"gonum.org/v1/gonum/interp"

	"github.com/margincheck/margincheck/theory"
	"github.com/margincheck/margincheck/theory/internal/hjb"
	"github.com/margincheck/margincheck/theory/internal/margin"
)

// cheapest returns the least cost among the grid's policy and the six families, with a
// bound. The Bayes rate always gives one, and stands alone where the grid has none.
func (s *search) cheapest(ctx context.Context) (Result, error) {
	lower := theory.BayesRate(s.Problem.Delta, s.Problem.Noise) * s.Horizon
	bayesMet := func(r Result) bool { return r.Value <= lower*(1+agreement) }
	best, failure := s.solve(ctx, Myopic)
	keep := func(r Result, err error) {
		if err == nil && (failure != nil || r.Value < best.Value) {
			best, failure = r, nil
		}
	}
	if failure != nil || !bayesMet(best) {
		for _, family := range []Family{Random, ScheduledBand} { // That contains the rest.
			keep(s.solve(ctx, family))
		}
		if grid, err := hjb.Solve(ctx, s.Problem, s.Horizon); err == nil {
			keep(s.replay(ctx, func(ctx context.Context, _ float64) (proposal, error) { return s.follow(ctx, grid) }))
			if grid.Lower <= best.Value { // A policy below it would show that the sampling missed something.
				lower = max(lower, grid.Lower)
			}
		}
	}
	best.Lower, best.Stop = min(lower, best.Value), BestFound
	if best.Value-best.Lower <= hjb.NarrowGap*best.Value {
		best.Stop = Certified
	}
	return best, failure
}

// follow returns the policy that uses the grid's costates along its own limit, with the true state.
func (t Task) follow(ctx context.Context, grid *hjb.Solution) (proposal, error) {
	times := gradedTimes(t.Problem, t.Horizon)
	path, err := grid.Follow(ctx, times)
	if err != nil {
		return proposal{}, err
	}
	angle, norm := make([]float64, len(times)), make([]float64, len(times))
	for i, f := range path {
		angle[i], norm[i] = f.Costate, f.NormCostate
	}
	var splines [2]interp.AkimaSpline
	splines[0].Fit(times, angle) // It returns no error.
	splines[1].Fit(times, norm)
	policy := &feedback{name: string(Optimum), learner: margin.NewLearner(t.Problem), Switching: path[0]}
	policy.costates = func(t float64) (_, _ float64) { return splines[0].Predict(t), splines[1].Predict(t) }
	return proposal{policy: policy, estimate: grid.Estimate}, nil
}
