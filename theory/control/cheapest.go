package control

import (
	"context"
	"math"

	"gonum.org/v1/gonum/interp"

	"github.com/margincheck/margincheck/theory"
	"github.com/margincheck/margincheck/theory/internal/hjb"
	"github.com/margincheck/margincheck/theory/internal/margin"
)

// cheapest returns the least cost among the grid's policy and the six families, with a
// bound. The Bayes rate always gives one, and stands alone where the grid's is missing or refuted.
func (s *search) cheapest(ctx context.Context) (Result, error) {
	const rounding = 1e-9 // by which the ODE may put a policy that meets the Bayes rate below it
	bayes, certificate := theory.BayesRate(s.Problem.Delta, s.Problem.Noise)*s.Horizon, math.NaN()
	best, failure := s.solve(ctx, Myopic)
	keep := func(r Result, err error) {
		if err == nil && (failure != nil || r.Value < best.Value) {
			best, failure = r, nil
		}
	}
	if failure != nil || best.Value > bayes*(1+agreement) {
		keep(s.solve(ctx, Random))
		keep(s.solve(ctx, ScheduledBand)) // It contains the other three.
		if grid, err := hjb.Solve(ctx, s.Problem, s.Horizon); err == nil {
			keep(s.follow(ctx, grid))
			certificate = grid.Lower
		}
	}
	best.Lower, best.Certificate, best.Stop = bayes*(1-rounding), certificate, BestFound
	if certificate > bayes && !best.Refuted() {
		best.Lower = certificate
	}
	if best.Value-best.Lower <= hjb.NarrowGap*best.Value {
		best.Stop = Certified
	}
	return best, failure
}

// follow runs the policy that uses the grid's costates along its own limit, with the true state.
func (t Task) follow(ctx context.Context, grid *hjb.Solution) (Result, error) {
	times := gradedTimes(t.Problem, t.Horizon)
	path, err := grid.Follow(ctx, times)
	if err != nil {
		return Result{}, err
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
	return t.replay(ctx, Result{Policy: policy, Estimate: grid.Estimate})
}
