// Package stream holds the claims about epochs over data, and about the
// baselines from the literature.
package stream

import (
	"math"

	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/sim/stream"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

const (
	paper = "Cui, Mignacco and Mori (arXiv:2610.23477)"

	// unitRows is preprocessing without a bias, so that d stays the number of features.
	unitRows = "standardise,unit"
)

// Claims returns the claims of this area.
func Claims() []verify.Claim {
	return []verify.Claim{
		fileClaim(), phasesClaim(), memoryClaim(), ridgeClaim(), reflectionClaim(), budgetClaim(),
		variableRateClaim(), forecastClaim(), settingsClaim(),
	}
}

// measure runs methods, untuned, on the same shuffles.
func measure(t *claim.T, rows stream.Source, delta float64, o stream.Options, all ...stream.Method) []stream.Result {
	contest := stream.Contest{Delta: delta}
	for _, m := range all {
		contest.Families = append(contest.Families, stream.Family{Method: m})
	}
	return claim.Must(stream.Compare(t.Ctx, rows, []stream.Contest{contest}, o))[0]
}

// againstEngine compares the reduced engine's runs of a problem with a Gaussian stream of
// the problem after the change. Both have the same law at every d, so no bias is allowed for.
func againstEngine(
	t *claim.T, p model.Problem, change claim.Change, o sim.Options, resolution float64, quantities ...model.Quantity,
) {
	const horizon = 6
	o.Times, o.Engine = []float64{horizon}, sim.Reduced
	engine := t.Ensemble(p, o)
	change(&p)
	r := measure(t, stream.Gaussian{D: o.D, Rows: horizon * o.D, Noise: p.Noise}, 0, stream.Options{
		Learner: stream.LearnerOf(p), Shuffles: o.Runs, Seed: check.Seed(t.Env, "stream"), Workers: t.Workers,
	}, stream.Method{Policy: p.Policy, Adaptive: p.Adaptive})[0]
	mean := model.Point{Queries: horizon * r.Queries.Mean, Mistakes: horizon * r.Mistakes.Mean, Error: r.TestError.Mean}
	se := model.Point{Queries: horizon * r.Queries.SE, Mistakes: horizon * r.Mistakes.SE, Error: r.TestError.SE}
	for _, q := range quantities {
		want := engine.Mean[0].Get(q)
		got := check.Sampled{Value: mean.Get(q), SE: math.Hypot(se.Get(q), engine.SE[0].Get(q)), Runs: o.Runs}
		t.Add(got.Agrees(q.String(), want, want*resolution))
	}
}

// awkwardData has what the Gaussian model lacks: correlated columns of very
// different scales, rows of very different lengths, and one wrong label in ten.
func awkwardData(seed uint64, rows, d int) stream.Data {
	random := rng.New(seed)
	data := stream.Data{Features: d}
	for range rows {
		common, length := random.Normal(), 0.1+random.Exponential()
		var field float64
		for j := range d {
			x := random.Normal() + common
			field += x
			data.X = append(data.X, length*x*float64(1+j*j)+float64(j))
		}
		data.Positive = append(data.Positive, (field > 0) != (random.Float64() < 0.1))
	}
	return data
}
