package stream

import (
	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/internal/num/stats"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim/stream"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

type policies struct{ solved, streamed model.Policy }

func phasesClaim() verify.Claim {
	shrinking, constant := model.KOverT{K: 4}, model.Inner{K: 1}
	return claim.New(verify.Claim{
		ID: "stream/k-over-t-phases", Source: paper + ", the K/t policy",
		Statement: "Under k-over-t:4 at η = 2 and Δ = 0.2, labels make most of the early cost " +
			"and mistakes most of the late.",
		Sides: [2]string{"the ODE", "a Gaussian stream"},
	}, phasesTest, policies{shrinking, shrinking}, map[string]policies{
		"a threshold that does not shrink in the stream": {shrinking, constant},
		"a threshold that does not shrink in the ODE":    {constant, shrinking},
	})
}

// phasesTest compares the two parts of the cost in the first quarter of an epoch, and in the last.
func phasesTest(t *claim.T, policy policies) {
	const horizon, eta, delta = 40, 2, 0.2
	p := model.Problem{Rule: model.Adatron{}, Policy: policy.solved, Eta: eta, Delta: delta, Q0: 1}
	limit := t.Limit(p, horizon/4, horizon*3/4, horizon)
	d, runs := check.ByTier(t.Env, 50, 200), check.ByTier(t.Env, 150, 400)
	source := stream.Gaussian{D: d, Rows: horizon * d}
	curves := claim.Map(t, runs, func(i int) []stream.Point {
		seed := rng.New(t.Seed, uint64(i)).Uint64()
		o := stream.Options{Learner: stream.LearnerOf(p), Shuffles: 1, Seed: seed, Workers: 1}
		return measure(t, source, delta, o, stream.Method{Policy: policy.streamed})[0].Curve
	})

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
	t.Add(
		check.Below("ODE, first quarter: mistakes less labels", lead(0), 0, uncertainty, reason),
		check.Below("ODE, last quarter: labels less mistakes", lead(1)-lead(2), 0, uncertainty, reason),
		check.MeanOf(early).Below("stream, first quarter: mistakes less labels", 0),
		check.MeanOf(late).Below("stream, last quarter: labels less mistakes", 0))
}
