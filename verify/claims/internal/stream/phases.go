package stream

import (
	"context"

	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/internal/num/stats"
	"github.com/margincheck/margincheck/internal/parallel"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim/stream"
	"github.com/margincheck/margincheck/theory"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
)

func phasesClaim() verify.Claim {
	policy := model.KOverT{K: 4}
	return verify.Claim{
		ID: "stream/k-over-t-phases", Source: paper + ", the K/t policy",
		Statement: "Under k-over-t:4 at η = 2 and Δ = 0.2, labels make most of the early cost " +
			"and mistakes most of the late.",
		Sides: [2]string{"the ODE", "a Gaussian stream"},
		Test:  phasesTest(policy, policy),
		Faults: []verify.Fault{
			{Name: "a threshold that does not shrink in the stream", Test: phasesTest(policy, model.Inner{K: 1})},
			{Name: "a threshold that does not shrink in the ODE", Test: phasesTest(model.Inner{K: 1}, policy)},
		},
	}
}

// phasesTest compares the two parts of the cost in the first quarter of an epoch, and in the last.
func phasesTest(solved, streamed model.Policy) verify.Test {
	const horizon, eta, delta = 40, 2, 0.2
	return func(ctx context.Context, env verify.Env) ([]verify.Check, error) {
		p := model.Problem{Rule: model.Adatron{}, Policy: solved, Eta: eta, Delta: delta, Q0: 1}
		limit, err := theory.Limit(ctx, p, []float64{horizon / 4, horizon * 3 / 4, horizon})
		if err != nil {
			return nil, err
		}
		d, runs := check.ByTier(env, 50, 200), check.ByTier(env, 150, 400)
		source := stream.Gaussian{D: d, Rows: horizon * d}
		curves, err := parallel.Map(ctx, runs, env.Workers, func(ctx context.Context, i int) ([]stream.Point, error) {
			seed := rng.New(env.Seed, uint64(i)).Uint64()
			o := stream.Options{Learner: stream.LearnerOf(p), Shuffles: 1, Seed: seed, Workers: 1}
			results, err := measure(ctx, source, delta, o, stream.Method{Policy: streamed})
			if err != nil {
				return nil, err
			}
			return results[0].Curve, nil
		})
		if err != nil {
			return nil, err
		}

		var early, late stats.Moments
		for _, curve := range curves {
			lead := func(quarters int) float64 { // of the mistakes over the price of the labels
				point := curve[(len(curve)-1)*quarters/4]
				return horizon * (point.Mistakes - delta*point.Queries)
			}
			early.Add(lead(1))
			late.Add(lead(3) - lead(4))
		}
		lead := func(i int) float64 { return limit.Points[i].Mistakes - delta*limit.Points[i].Queries }
		uncertainty := 2 * (limit.Errors[2].Mistakes + delta*limit.Errors[2].Queries)
		const reason = "the error estimate of the ODE"
		return []verify.Check{
			check.Below("ODE, first quarter: mistakes less labels", lead(0), 0, uncertainty, reason),
			check.Below("ODE, last quarter: labels less mistakes", lead(1)-lead(2), 0, uncertainty, reason),
			check.MeanOf(early).Below("stream, first quarter: mistakes less labels", 0),
			check.MeanOf(late).Below("stream, last quarter: labels less mistakes", 0),
		}, nil
	}
}
