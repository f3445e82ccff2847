package stream

import (
	"cmp"
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/internal/num/stats"
	"github.com/margincheck/margincheck/internal/parallel"
	"github.com/margincheck/margincheck/internal/study/forecast"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim/stream"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
)

func forecastClaim() verify.Claim {
	return verify.Claim{
		ID: "stream/forecast", Source: derived,
		Statement: "On rows drawn from a known mixture, the forecast from a fit to those rows is on average " +
			"within 5% of their measured cost.",
		Sides: [2]string{"the ODE of the fitted mixture", "epochs over shuffles of the rows"},
		Test:  forecastTest(func(*model.Mixture) {}),
		Faults: []verify.Fault{
			{Name: "the same variance in every direction", Test: forecastTest(func(m *model.Mixture) {
				mean := stat.Mean(m.Variances, nil)
				for i := range m.Variances {
					m.Variances[i] = mean
				}
			})},
			{Name: "means that are a tenth too short", Test: forecastTest(func(m *model.Mixture) {
				for _, mean := range m.Means {
					floats.Scale(0.9, mean)
				}
			})},
		},
	}
}

// forecastTest takes each set of rows as one observation, since its shuffles and its fit both depend on it.
func forecastTest(spoil func(*model.Mixture)) verify.Test {
	const (
		delta, accuracy = 0.2, 0.05
		finiteSize      = 0.015 // the part of the accuracy that is allowed for the bias of a finite d
	)
	methods := []stream.Method{
		{
			Name: "random:0.3, logistic", Policy: model.Random{P: 0.3},
			Learner: &stream.Learner{Rule: model.Logistic{}, Eta: 1, Q0: 1},
		},
		{
			Name: "k-over-t:2, adatron", Policy: model.KOverT{K: 2},
			Learner: &stream.Learner{Rule: model.Adatron{}, Eta: 1, Q0: 1},
		},
	}
	return func(ctx context.Context, env verify.Env) (checks []verify.Check, _ error) {
		d, sets := check.ByTier(env, 64, 128), 64
		ratios, err := parallel.Map(ctx, sets, env.Workers, func(ctx context.Context, i int) ([]float64, error) {
			random := rng.New(env.Seed, uint64(i))
			data := mixtureRows(random, 10*d, d)
			fitted, err := forecast.New(data, 0)
			if err != nil {
				return nil, err
			}
			spoil(fitted.Mixture)
			o := stream.Options{Learner: *methods[0].Learner, Shuffles: 40, Seed: random.Uint64(), Workers: 1}
			results, err := measure(ctx, data, delta, o, methods...)
			var ratios []float64
			for _, r := range results {
				end, failure := fitted.End(ctx, r.Method, delta)
				ratios, err = append(ratios, end.Cost/r.Cost.Mean), cmp.Or(err, failure)
			}
			return ratios, err
		})
		if err != nil {
			return nil, err
		}
		for k, method := range methods {
			var moments stats.Moments
			for _, ratio := range ratios {
				moments.Add(ratio[k])
			}
			ratio := check.MeanOf(moments)
			ratio.Systematic = finiteSize
			checks = append(checks, ratio.Agrees(method.Name+": forecast/cost", 1, accuracy))
		}
		return checks, nil
	}
}

// mixtureRows draws z = yx from an easy component and a rarer hard one, whose means lie in the
// quiet half of the directions. A reflection then takes the covariance off the axes.
func mixtureRows(random *rng.Source, rows, d int) stream.Data {
	data := stream.Data{Features: d, X: make([]float64, rows*d), Positive: make([]bool, rows)}
	mirror := make([]float64, d)
	random.FillNormal(mirror)
	for i := range rows {
		length, z := 2.0, data.X[i*d:(i+1)*d]
		if random.Float64() < 0.3 {
			length = 0.7
		}
		random.FillNormal(z)
		floats.Scale(0.4, z[:d/2])
		floats.AddConst(length/math.Sqrt(float64(d/2)), z[:d/2])
		floats.Scale(1.35, z[d/2:])
		floats.AddScaled(z, -2*floats.Dot(z, mirror)/floats.Dot(mirror, mirror), mirror)
		if data.Positive[i] = random.Float64() < 0.5; !data.Positive[i] {
			floats.Scale(-1, z)
		}
	}
	return data
}
