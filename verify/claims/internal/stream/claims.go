// Package stream holds the claims about epochs over data, and about the
// baselines from the literature.
package stream

import (
	"context"
	"math"

	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/sim/stream"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
)

const (
	paper   = "Cui, Mignacco and Mori (arXiv:2610.23477)"
	derived = "derived here"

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
func measure(
	ctx context.Context, source stream.Source, delta float64, o stream.Options, methods ...stream.Method,
) ([]stream.Result, error) {
	contest := stream.Contest{Delta: delta}
	for _, m := range methods {
		contest.Families = append(contest.Families, stream.Family{Grid: []stream.Method{m}})
	}
	results, err := stream.Compare(ctx, source, []stream.Contest{contest}, o)
	if err != nil {
		return nil, err
	}
	return results[0], nil
}

// againstEngine compares a Gaussian stream of one problem with the reduced engine's runs of another, which is
// the same unless a fault is planted. Both have the same law at every d, so no bias is allowed for.
func againstEngine(
	ctx context.Context, env verify.Env, simulated, streamed model.Problem, o sim.Options, resolution float64,
	quantities ...model.Quantity,
) (checks []verify.Check, _ error) {
	const horizon = 6
	o.Times, o.Engine, o.Workers = []float64{horizon}, sim.Reduced, env.Workers
	engine, err := sim.Ensemble(ctx, simulated, o)
	if err != nil {
		return nil, err
	}
	results, err := measure(ctx, stream.Gaussian{D: o.D, Rows: horizon * o.D, Noise: streamed.Noise}, 0, stream.Options{
		Learner: stream.LearnerOf(streamed), Shuffles: o.Runs, Seed: check.Seed(env, "stream"), Workers: env.Workers,
	}, stream.Method{Policy: streamed.Policy, Adaptive: streamed.Adaptive})
	if err != nil {
		return nil, err
	}
	r := results[0]
	mean := model.Point{Queries: horizon * r.Queries.Mean, Mistakes: horizon * r.Mistakes.Mean, Error: r.TestError.Mean}
	se := model.Point{Queries: horizon * r.Queries.SE, Mistakes: horizon * r.Mistakes.SE, Error: r.TestError.SE}
	for _, q := range quantities {
		want := engine.Mean[0].Get(q)
		got := check.Sampled{Value: mean.Get(q), SE: math.Hypot(se.Get(q), engine.SE[0].Get(q)), Runs: o.Runs}
		checks = append(checks, got.Agrees(q.String(), want, want*resolution))
	}
	return checks, nil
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
