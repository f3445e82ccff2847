// Package stream holds the claims about passes over data, and about the
// baselines from the literature.
package stream

import (
	"context"

	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/sim/stream"
	"github.com/margincheck/margincheck/verify"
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
		fileClaim(), phasesClaim(), memoryClaim(), ridgeClaim(), reflectionClaim(), budgetClaim(), variableRateClaim(),
		forecastClaim(), settingsClaim(),
	}
}

// measure runs methods, untuned, on the same shuffles.
func measure(ctx context.Context, source stream.Source, delta float64, o stream.Options, methods ...stream.Method) ([]stream.Result, error) {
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
