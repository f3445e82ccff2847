package study

import (
	"context"
	"math"

	"github.com/margincheck/margincheck/internal/num/stats"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/theory"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
)

// Spread compares the standard deviations of runs with their prediction, at one time.
type Spread struct {
	Problem model.Problem
	Sim     sim.Options
	// The ratio of the two has a correction in 1/d, which runs at a dimension this many times Smaller bound.
	Smaller    int
	Resolution float64
	// ConservesNorm says that q has no spread in the limit, as for Adatron at η = 2.
	ConservesNorm bool
}

// Against makes a check for each quantity, with the prediction multiplied by factor.
func (s Spread) Against(ctx context.Context, predicted theory.Covariance, factor float64) ([]verify.Check, error) {
	main, err := s.ratios(ctx, s.Sim.D, predicted)
	if err != nil {
		return nil, err
	}
	pilot, err := s.ratios(ctx, s.Sim.D/s.Smaller, predicted)
	if err != nil {
		return nil, err
	}
	var checks []verify.Check
	for _, q := range s.Problem.Quantities() {
		// limit/conserved-norm covers a q that is conserved, and a mixture has no m.
		if q == model.Norm2 && s.ConservesNorm || q == model.Overlap && s.Problem.Mixture != nil {
			continue
		}
		ratio := check.Sampled{
			Value: main[q].Value / factor, SE: main[q].SE / factor, Runs: s.Sim.Runs,
			Systematic: math.Abs(pilot[q].Value-main[q].Value) / float64(s.Smaller-1),
		}
		checks = append(checks,
			ratio.Agrees("spread of "+s.Problem.QuantityName(q)+" over its prediction", 1, s.Resolution))
	}
	return checks, nil
}

// ratios returns each quantity's standard deviation over its predicted one.
func (s Spread) ratios(ctx context.Context, d int, predicted theory.Covariance) ([]stats.Estimate, error) {
	o := s.Sim
	o.D = d
	moments := make([]stats.Moments, len(s.Problem.Quantities()))
	err := sim.Each(ctx, s.Problem, o, func(_ int, run []model.Point) error {
		point := run[0]
		if s.ConservesNorm {
			// The O(1/d) noise of q inflates the spread of m until d is about 1e4.
			// Rescaling to q0 removes it, and leaves the limit's spread as it is.
			point.Overlap *= math.Sqrt(s.Problem.Q0 / point.Norm2)
		}
		for _, q := range s.Problem.Quantities() {
			moments[q].Add(point.Get(q))
		}
		return nil
	})
	ratios := make([]stats.Estimate, len(moments))
	for q, m := range moments {
		ratio := m.SD() / predicted.SD(model.Quantity(q), d)
		ratios[q] = stats.Estimate{Value: ratio, SE: ratio * m.LogSDError()}
	}
	return ratios, err
}
