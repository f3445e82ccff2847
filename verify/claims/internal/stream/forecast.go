package stream

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/internal/study/forecast"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim/stream"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
)

func forecastClaim() verify.Claim {
	return verify.Claim{
		ID: "stream/forecast", Source: derived,
		Statement: "On rows drawn from a known mixture, the forecast from a fit to those rows is within 5% of the cost of passes over them.",
		Sides:     [2]string{"the ODE of the fitted mixture", "passes over shuffles of the rows"},
		Test:      forecastTest(func(*model.Mixture) {}),
		Faults: []verify.Fault{
			{Name: "the same variance in every direction", Test: forecastTest(func(m *model.Mixture) {
				mean := stat.Mean(m.Variances, nil)
				for i := range m.Variances {
					m.Variances[i] = mean
				}
			})},
			{Name: "means that are a third too short", Test: forecastTest(func(m *model.Mixture) {
				for _, mean := range m.Means {
					floats.Scale(2.0/3, mean)
				}
			})},
		},
	}
}

func forecastTest(spoil func(*model.Mixture)) verify.Test {
	const delta, accuracy, shuffles = 0.1, 0.05, 200
	return func(ctx context.Context, env verify.Env) ([]verify.Check, error) {
		d := check.ByTier(env, 128, 384)
		data := mixtureRows(rng.New(env.Seed), 5*d, d)
		fitted, err := forecast.New(data, 0)
		if err != nil {
			return nil, err
		}
		spoil(fitted.Mixture)
		methods := []stream.Method{
			{Name: "random:0.3, logistic", Policy: model.Random{P: 0.3}, Learner: &stream.Learner{Rule: model.Logistic{}, Eta: 1, Q0: 1}},
			{Name: "k-over-t:0.4, adatron", Policy: model.KOverT{K: 0.4}, Learner: &stream.Learner{Rule: model.Adatron{}, Eta: 2, Q0: 1}},
		}
		o := stream.Options{Learner: *methods[0].Learner, Shuffles: shuffles, Seed: env.Seed, Workers: env.Workers}
		results, err := measure(ctx, data, delta, o, methods...)
		if err != nil {
			return nil, err
		}
		var checks []verify.Check
		for _, r := range results {
			curve, err := fitted.Curve(ctx, r.Method, delta)
			if err != nil {
				return nil, err
			}
			// Given the rows, shuffles are independent. The accuracy is the statement's, and holds the bias of a finite d.
			cost := check.Mean(r.Costs)
			cost.Systematic = accuracy * cost.Value
			checks = append(checks, cost.Agrees(r.Method.Name, curve[len(curve)-1].Cost, 4*accuracy*cost.Value))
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
