package forecast_test

import (
	"math"
	"testing"

	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/internal/study/forecast"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim/stream"
)

// shifted returns Gaussian rows whose two classes lie 3 standard deviations apart.
func shifted(seed uint64, rows, d int) stream.Data {
	data := stream.Data{Features: d, X: make([]float64, rows*d)}
	rng.New(seed).FillNormal(data.X)
	for i := range rows {
		data.Positive = append(data.Positive, i%2 == 0)
		data.X[i*d] += 1.5 - 3*float64(i%2)
	}
	return data
}

func TestAPilotForecastsALongerStreamAtEachPrice(t *testing.T) {
	const rows, d = 600, 30
	learner := stream.Learner{Rule: model.Perceptron{}, Eta: 1, Q0: 1}
	random := func(p []float64) (stream.Method, error) {
		name := map[float64]string{0.2: "narrow", 0.9: "wide"}[p[0]]
		return stream.Method{Name: name, Policy: model.Random{P: p[0]}, Learner: &learner}, nil
	}
	narrow, _ := random([]float64{0.2})
	var contests []stream.Contest
	for _, delta := range []float64{0.05, 0.6} {
		contests = append(contests, stream.Contest{Delta: delta, Families: []stream.Family{
			{Method: stream.Method{Policy: model.All{}, Learner: &learner}},
			{Method: narrow, At: random, Parameters: []stream.Parameter{{Values: []float64{0.2, 0.9}}}},
		}})
	}
	o := stream.Options{Learner: learner, Shuffles: 40, TuningShuffles: 10}
	measured := must(stream.Compare(t.Context(), shifted(0, rows, d), contests, o))(t)
	var widths []float64
	for _, size := range []int{60, 400} {
		pilot := shifted(uint64(size), size, d)
		m := must(forecast.New(pilot, 0))(t)
		m.Rows = rows
		predicted := must(m.FromPilot(t.Context(), pilot, contests, o))(t)
		for i, contest := range contests {
			if all := predicted[i][0].Cost; math.Abs(all.Low-contest.Delta)+math.Abs(all.High-contest.Delta) > 1e-6 {
				t.Errorf("buying every label at Δ = %g is forecast to cost %+v", contest.Delta, all)
			}
			got, want := predicted[i][1], measured[i][1]
			if got.Method.Name != want.Method.Name || got.Rank != want.Rank ||
				!(got.Cost.Low < want.Cost.Mean && want.Cost.Mean < got.Cost.High) {
				t.Errorf("%d rows at Δ = %g: %s has the rank %d and the cost %+v; measured, %s has %d and %g", size,
					contest.Delta, got.Method.Name, got.Rank, got.Cost, want.Method.Name, want.Rank, want.Cost.Mean)
			}
		}
		widths = append(widths, predicted[1][1].Cost.High/predicted[1][1].Cost.Low)
	}
	if !(widths[1] < widths[0] && widths[1] < 2) {
		t.Errorf("the ends of the intervals differ by the factors %v; a larger pilot must narrow them", widths)
	}
}
