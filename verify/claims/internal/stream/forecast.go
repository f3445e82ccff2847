package stream

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/internal/study/forecast"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim/stream"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

func forecastClaim() verify.Claim {
	return claim.New(verify.Claim{
		ID: "stream/forecast", Source: claim.Derived,
		Statement: "On rows drawn from a known mixture, the forecast from a fit to those rows is on average " +
			"within 5% of their measured cost.",
		Sides: [2]string{"the ODE of the fitted mixture", "epochs over shuffles of the rows"},
	}, forecastTest, func(*model.Mixture) {}, map[string]func(*model.Mixture){
		"the same variance in every direction": func(m *model.Mixture) {
			m.Variances = slices.Repeat([]float64{stat.Mean(m.Variances, nil)}, len(m.Variances))
		},
		"means that are a tenth too short": func(m *model.Mixture) {
			for _, mean := range m.Means {
				floats.Scale(0.9, mean)
			}
		},
	})
}

// forecastTest takes each set of rows as one observation, since its shuffles and its fit both depend on it.
func forecastTest(t *claim.T, spoil func(*model.Mixture)) {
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
	d, sets := check.ByTier(t.Env, 64, 128), 64
	ratios := claim.Map(t, sets, func(i int) (ratios []float64) {
		random := rng.New(t.Seed, uint64(i))
		data := mixtureRows(random, 10*d, d)
		fitted := claim.Must(forecast.New(data, 0))
		spoil(fitted.Mixture)
		o := stream.Options{Learner: *methods[0].Learner, Shuffles: 40, Seed: random.Uint64(), Workers: 1}
		for _, r := range measure(t, data, delta, o, methods...) {
			ratios = append(ratios, claim.Must(fitted.End(t.Ctx, r.Method, delta)).Cost/r.Cost.Mean)
		}
		return ratios
	})
	for k, method := range methods {
		ratio := claim.Mean(ratios, func(ofSet []float64) float64 { return ofSet[k] })
		ratio.Systematic = finiteSize
		t.Add(ratio.Agrees(method.Name+": forecast/cost", 1, accuracy))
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
