package forecast_test

import (
	"errors"
	"math"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"github.com/margincheck/margincheck/internal/files/dataset"
	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/internal/policy/schedule"
	"github.com/margincheck/margincheck/internal/proptest"
	"github.com/margincheck/margincheck/internal/study/forecast"
	"github.com/margincheck/margincheck/internal/study/lineup"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim/stream"
)

func TestMain(m *testing.M) { proptest.Main(m) }

// twoClasses has correlated columns, with the second class shifted.
func twoClasses(seed uint64, rows, d int) *dataset.Data {
	random, file := rng.New(seed), &dataset.Data{Rows: rows, Features: d, ClassNames: []string{"a", "b"}}
	for i := range rows {
		common := random.Normal()
		for j := range d {
			file.X = append(file.X, random.Normal()+common*float64(j%3)+float64(i%2))
		}
		file.Class = append(file.Class, 0)
		if i%2 == 1 {
			file.Class[i] = 1
		}
	}
	return file
}

// invariants are what no rotation changes: the variances, and the products of the means.
func invariants(m model.Mixture) []float64 {
	values := slices.Clone(m.Variances)
	for _, a := range m.Means {
		for _, b := range m.Means {
			values = append(values, floats.Dot(a, b))
		}
	}
	return values
}

func TestAFitKeepsTheMomentsAndIgnoresTheFrame(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		rows, d := rapid.IntRange(24, 150).Draw(r, "rows"), rapid.IntRange(1, 24).Draw(r, "d")
		data := must((&lineup.Preparation{Steps: "none"}).Data(twoClasses(rapid.Uint64().Draw(r, "seed"), rows, d)))(t)
		m := must(forecast.Fit(data))(t)

		mean, fitted, second := make([]float64, d), make([]float64, d), floats.Sum(m.Variances)
		for i, positive := range data.Positive {
			floats.AddScaled(mean, map[bool]float64{true: 1, false: -1}[positive]/float64(rows), data.X[i*d:(i+1)*d])
		}
		for k, weight := range m.Weights {
			floats.AddScaled(fitted, weight, m.Means[k])
			second += weight * floats.Dot(m.Means[k], m.Means[k])
		}
		// A variance that would be negative is raised to 0, which can only add a little.
		if want := floats.Dot(data.X, data.X) / float64(rows); !(want*(1-1e-9) < second && second < want*1.02) {
			r.Errorf("the second moment is %v, want %v", second, want)
		}
		if got, most := floats.Norm(fitted, 2), floats.Norm(mean, 2); !(got <= most) {
			r.Errorf("the mean has the length %v, and that of the rows only %v", got, most)
		}

		// Reverse the rows and the columns, swap the classes, reflect, and change the unit.
		scale := proptest.LogUniform(1e-8, 1e8).Draw(r, "scale")
		other := stream.Data{Features: d, X: slices.Clone(data.X)}
		slices.Reverse(other.X)
		for _, positive := range slices.Backward(data.Positive) {
			other.Positive = append(other.Positive, !positive)
		}
		for row := range slices.Chunk(other.X, d) {
			floats.AddConst(-2*floats.Sum(row)/float64(d), row)
			floats.Scale(scale, row)
		}
		moved := invariants(must(forecast.Fit(other))(t))
		if floats.Scale(1/(scale*scale), moved); !floats.EqualApprox(moved, invariants(m), 1e-8) {
			r.Errorf("another frame gives %v, and the first %v", moved, invariants(m))
		}
	})
}

func TestAFitWorkedByHand(t *testing.T) {
	data := stream.Data{Features: 1}
	for z := 1.0; z <= 24; z++ {
		data.X, data.Positive = append(data.X, z, -z), append(data.Positive, true, false)
	}
	m := must(forecast.Fit(data))(t)
	// The mean is 12.5 and S is 1225/6, so the ridge's margins are 12.5 z/2S and its hat matrix has h = ½.
	const second = 1225.0 / 6
	residual := 48 * (1 - 0.75*12.5*12.5/second) / 47.25
	signal := math.Sqrt(12.5*12.5 - residual*second/48)
	variance := 0.25 + 12.5*12.5 - signal*signal
	for k, mean := range m.Means {
		want := 1.5 + 2*float64(k) - (12.5 - signal)
		got := []float64{math.Abs(mean[0]), m.Weights[k], m.Variances[0]}
		if !floats.EqualApprox(got, []float64{want, 1.0 / 12, variance}, 1e-10) {
			t.Fatalf("component %d has the mean, weight and variance %v; want %g, 1/12 and %g", k, got, want, variance)
		}
	}
}

// The best that can be done on coin flips is an error of ½.
func TestAForecastFindsNoSignalInCoinFlips(t *testing.T) {
	half := stream.Method{Policy: model.Random{P: 0.5}, Learner: &stream.Learner{Rule: model.Logistic{}, Eta: 2, Q0: 1}}
	for _, shape := range [][2]int{{150, 100}, {60, 100}, {300, 20}} {
		var mean float64
		for seed := range uint64(8) {
			random := rng.New(seed)
			data := stream.Data{Features: shape[1], X: make([]float64, shape[0]*shape[1])}
			random.FillNormal(data.X)
			for range shape[0] {
				data.Positive = append(data.Positive, random.Float64() < 0.5)
			}
			mean += 2 * must(must(forecast.New(data, 0))(t).End(t.Context(), half, 0))(t).Cost / 8
		}
		if math.Abs(mean-0.5) > 0.02 {
			t.Errorf("on %d rows of %d features the error is forecast as %.3f", shape[0], shape[1], mean)
		}
	}
}

// With no learning the error stays ½, so random:P costs PΔ + (1 − P)/2.
func TestEachPriceHasItsOwnForecast(t *testing.T) {
	still := &stream.Learner{Rule: model.Perceptron{}, Eta: 1e-12, Q0: 1}
	deltas, shares := []float64{0.1, 0.7, 0.3}, []float64{0.2, 0.9}
	results := make([][]stream.Result, len(deltas))
	for i := range deltas {
		for _, p := range shares {
			method := stream.Method{Policy: model.Random{P: p / float64(i+1)}, Learner: still}
			results[i] = append(results[i], stream.Result{Choice: stream.Choice{Method: method}})
		}
	}
	m := must(forecast.New(stream.Gaussian{D: 10, Rows: 30}, 0))(t)
	for i, forecasts := range must(m.Forecasts(t.Context(), results, deltas, 0))(t) {
		for k, f := range forecasts {
			p := shares[k] / float64(i+1)
			if want := p*deltas[i] + (1-p)/2; !(math.Abs(f.Cost-want) < 1e-8) {
				t.Errorf("random:%g at Δ = %g is forecast to cost %g, want %g", p, deltas[i], f.Cost, want)
			}
		}
	}
}

func TestWhatCannotBeFittedIsRefused(t *testing.T) {
	for name, data := range map[string]stream.Data{
		"too wide":  {Features: forecast.MaxFeatures + 1, Positive: make([]bool, 20)},
		"too short": {Features: 1, X: []float64{1, 2}, Positive: make([]bool, 2)},
		"zero":      {Features: 2, X: make([]float64, 60), Positive: make([]bool, 30)},
		"one point": {Features: 2, X: slices.Repeat([]float64{1, 2}, 30), Positive: make([]bool, 30)},
	} {
		if _, err := forecast.Fit(data); !errors.Is(err, model.ErrInvalid) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestNothingIsFittedOnTheTestRows(t *testing.T) {
	const rows, d = 60, 4
	file := twoClasses(1, rows, d)
	raw := must((&lineup.Preparation{Steps: "none"}).Split(file, 0.3, 1))(t)
	changed := twoClasses(1, rows, d)
	for i := range rows {
		if slices.Contains(raw.Test.X, file.X[i*d]) {
			floats.Scale(-1e3, changed.X[i*d:(i+1)*d])
		}
	}
	for steps, budget := range map[string]float64{stream.DefaultSteps: 0.3, "whiten:3,bias": 0} {
		var fits [2][]any
		var testErrors [2]float64
		for i, f := range []*dataset.Data{file, changed} {
			split := must((&lineup.Preparation{Steps: steps}).Split(f, 0.3, 1))(t)
			m := must(forecast.New(split, budget))(t)
			fits[i] = []any{split.Data, m}
			for _, r := range compare(t, m, split, 3, "designed", "inner", "halving", "bbq-dogma") {
				fits[i], testErrors[i] = append(fits[i], r.Method, r.Curve), testErrors[i]+r.TestError.Mean
			}
		}
		if !reflect.DeepEqual(fits[0], fits[1]) {
			t.Errorf("%s: the test rows changed the scaler, the mixture, the design or the tuning", steps)
		}
		if !(testErrors[0] < testErrors[1]) {
			t.Errorf("%s: the test errors sum to %v, and spoilt rows must raise them", steps, testErrors)
		}
	}
}

func TestASavedDesignReplaysExactly(t *testing.T) {
	data := must((&lineup.Preparation{Steps: stream.DefaultSteps}).Data(twoClasses(2, 60, 4)))(t)
	m, path := must(forecast.New(data, 0))(t), filepath.Join(t.TempDir(), "designed.csv")
	designed := compare(t, m, data, 5, "designed")[0]
	if err := schedule.Write(path, designed.Method.Policy.(model.Schedule)); err != nil {
		t.Fatal(err)
	}
	if replayed := compare(t, m, data, 5, "schedule:"+path)[0]; !slices.Equal(replayed.Costs, designed.Costs) {
		t.Errorf("the replay costs %v, and the design %v", replayed.Costs, designed.Costs)
	}
}

func TestADesignLeavesAStartAtZero(t *testing.T) {
	data := must((&lineup.Preparation{Steps: stream.DefaultSteps}).Data(twoClasses(2, 60, 4)))(t)
	open := stream.Method{Policy: model.Schedule{Blocks: []model.Block{{End: 15, Hi: 0.5, P: 1}}}}
	zero := stream.Learner{Rule: model.Perceptron{}, Eta: 1}
	got, want := must(stream.Epoch(t.Context(), data, open, zero, 1))(t),
		must(stream.Epoch(t.Context(), data, stream.Method{Policy: model.Inner{K: 0.5}}, zero, 1))(t)
	if got.Queries == 0 || got.Queries != want.Queries {
		t.Errorf("a schedule of inner thresholds buys %d labels, and the same inner policy %d", got.Queries,
			want.Queries)
	}
}

func TestABudgetCutsOffTheEpochAndItsForecast(t *testing.T) {
	source := stream.Gaussian{D: 50, Rows: 100}
	m := must(forecast.New(source, 0.29))(t)
	for _, r := range compare(t, m, source, 3, "all", "inner:2", "random:0.8", "first:1.5", "band:0.1,5", "k-over-t:9",
		"cesa-bianchi:5", "exp:0.2", "myopic-cost", "expr:abs(margin) < 2 + t") {
		curve := must(m.Curve(t.Context(), r.Method, 0.2))(t)
		if got := []float64{r.Queries.Mean, curve[len(curve)-1].Queries}; !floats.EqualApprox(got,
			[]float64{0.29, 0.29}, 1e-7) {
			t.Errorf("%s buys, and is forecast to buy, %v", r.Method.Name, got)
		}
	}
}

func TestAPolicyWithVariablesIsTunedAndForecast(t *testing.T) {
	const adapting = "expr:abs(margin) < s; s(0) = 2; ds/dt = a*s*(wrong - 0.3*queried); a = 0.1..10"
	source := stream.Gaussian{D: 200, Rows: 1000}
	for _, budget := range []float64{0, 0.4} {
		m := must(forecast.New(source, budget))(t)
		for _, r := range compare(t, m, source, 30, adapting, "expr:queries < 0.2*t + 0.1 and abs(margin) < 1")[:2] {
			end := must(m.End(t.Context(), r.Method, 0.2))(t)
			for _, c := range []struct {
				got  stream.Estimate
				want float64
			}{{r.Queries, end.Queries}, {r.Mistakes, end.Mistakes}, {r.TestError, end.Error}} {
				if bias := 4 * c.want / float64(source.D); !(math.Abs(c.got.Mean-c.want) < 4*c.got.SE+bias) {
					t.Errorf("%s, budget %g: measured %+v, forecast %g", r.Method.Name, budget, c.got, c.want)
				}
			}
		}
	}
}
