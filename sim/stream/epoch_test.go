package stream_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/internal/policy/baseline"
	"github.com/margincheck/margincheck/internal/proptest"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim/stream"
)

func TestMain(m *testing.M) { proptest.Main(m) }

var (
	adatron    = stream.Learner{Rule: model.Adatron{}, Eta: 1, Q0: 1}
	perceptron = stream.Learner{Rule: model.Perceptron{}, Eta: 1}
	all        = stream.Method{Name: "all", Policy: model.All{}}
)

// noisy returns Gaussian rows whose class is mostly the sign of the first feature.
func noisy(seed uint64, rows, d int) stream.Data {
	random := rng.New(seed)
	data := stream.Data{Features: d, X: make([]float64, rows*d)}
	random.FillNormal(data.X)
	for i := range rows {
		data.Positive = append(data.Positive, data.X[i*d]+random.Normal()/2 > 0)
	}
	return data
}

func drawData(t *rapid.T) stream.Data {
	return noisy(rapid.Uint64().Draw(t, "data"), rapid.IntRange(2, 300).Draw(t, "rows"),
		rapid.IntRange(1, 12).Draw(t, "d"))
}

func drawMethod(t *rapid.T) stream.Method {
	x := proptest.LogUniform(0.01, 1).Draw(t, "parameter")
	return rapid.SampledFrom([]stream.Method{
		{Policy: model.Random{P: x}}, {Policy: model.KOverT{K: x}}, {Policy: model.Exp{G: 1 / x}},
		{Policy: baseline.First{Until: x}},
		{Adaptive: baseline.Halving{Patience: math.Ceil(10 * x)}}, {Adaptive: baseline.AdaptiveB{Beta: x}},
		{Adaptive: baseline.Uncertainty{Strategy: baseline.Split, Budget: x, Step: 0.1}},
		stream.BBQ(x), stream.DGS(x * x * x),
	}).Draw(t, "method")
}

func drawLearner(t *rapid.T) stream.Learner {
	return rapid.SampledFrom([]stream.Learner{adatron, perceptron, {Rule: model.Logistic{}, Eta: 3, Q0: 0.1}}).Draw(t,
		"learner")
}

func epoch(t rapid.TB, data stream.Data, method stream.Method, learner stream.Learner) stream.Run {
	t.Helper()
	run, err := stream.Epoch(context.Background(), data, method, learner, 1)
	if err != nil {
		t.Fatal(err)
	}
	return run
}

func TestPerceptronByHand(t *testing.T) {
	data := stream.Data{Features: 4, Positive: []bool{true, false, false, true, true, false}, X: []float64{
		2, 0, 0, 0, // ω = 0: bought and wrong, so w = (1, 0, 0, 0)
		1, 2, 0, 0, // ω = 0.5: bought and wrong, so w = (0.5, −1, 0, 0)
		0, 1, 0, 0, // ω = −0.5: bought and right
		0, 4, 0, 0, // ω = −2: a mistake
		8, 0, 0, 0, // ω = 2: right
		0, 0, 0, 0, // ω = 0: bought, and teaches nothing
	}}
	want := stream.Run{Queries: 4, Mistakes: 1, Norm2: 1.25 / 4, Weights: []float64{0.5, -1, 0, 0}}
	got := epoch(t, data, stream.Method{Policy: model.Inner{K: 1}}, perceptron)
	if diff := cmp.Diff(want, got, cmpopts.IgnoreUnexported(stream.Run{})); diff != "" {
		t.Error(diff)
	}
}

func TestNoRowIsBothBoughtAndAMistake(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		data := drawData(t)
		run := epoch(t, data, drawMethod(t), drawLearner(t))
		if run.Queries+run.Mistakes > len(data.Positive) || !(run.Norm2 >= 0) {
			t.Fatalf("%+v on %d rows", run, len(data.Positive))
		}
	})
}

func TestAdatronScalesWithItsThreshold(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		data, scale := drawData(t), math.Ldexp(1, rapid.IntRange(-45, 45).Draw(t, "power"))
		scaled := stream.Learner{Rule: model.Adatron{}, Eta: 1, Q0: scale * scale}
		want := epoch(t, data, stream.Method{Policy: model.KOverT{K: 2}}, adatron)
		got := epoch(t, data, stream.Method{Policy: model.KOverT{K: 2 * scale}}, scaled)
		if got.Queries != want.Queries || got.Mistakes != want.Mistakes || got.Norm2 != want.Norm2*scale*scale {
			t.Fatalf("got %+v, want %+v scaled by %g", got, want, scale)
		}
	})
}

// The reference normalises w after each step, which changes no prediction.
func TestAdatronSurvivesAnyGrowthOrDecay(t *testing.T) {
	const rows, d, learning = 30_000, 2, 29_000
	data := prepare(t, noisy(1, rows, d), "unit")
	for eta, wantNorm2 := range map[float64]float64{1.1: 0, 5: math.Inf(1)} {
		learner := stream.Learner{Rule: model.Adatron{}, Eta: eta, Q0: 1}
		w, mistakes := epoch(t, data, stream.Method{Policy: model.None{}}, learner).Weights, 0
		for i, positive := range data.Positive {
			x := data.X[i*d : (i+1)*d]
			if field := floats.Dot(w, x); (field > 0) != positive && i >= learning {
				mistakes++
			} else if (field > 0) != positive {
				floats.AddScaled(w, -eta*field/d, x)
				floats.Scale(1/floats.Norm(w, 2), w)
			}
		}
		got := epoch(t, data, stream.Method{Policy: baseline.First{Until: learning / d}}, learner)
		if got.Mistakes != mistakes || got.Norm2 != wantNorm2 {
			t.Errorf("η = %g: %d mistakes and q = %g, want %d and %g", eta, got.Mistakes, got.Norm2, mistakes,
				wantNorm2)
		}
	}
}

type blindFunc struct{ model.PolicyFunc }

func (blindFunc) Blind() bool { return true }

func TestPolicyReadsTheStateBeforeItsRow(t *testing.T) {
	var states []model.State
	spy := blindFunc{func(s model.State, _ float64) float64 {
		states = append(states, s)
		return float64(len(states) % 2)
	}}
	data := stream.Data{Features: 2, X: slices.Repeat([]float64{2, 0}, 3), Positive: []bool{true, true, true}}
	epoch(t, data, stream.Method{Policy: spy}, perceptron)
	want := []model.State{{}, {T: 0.5, Norm2: 1, Queries: 0.5}, {T: 1, Norm2: 1, Queries: 0.5}}
	if diff := cmp.Diff(want, states, cmpopts.IgnoreFields(model.State{}, "Overlap", "Perp"),
		cmpopts.EquateApprox(1e-15, 0)); diff != "" {
		t.Error(diff)
	}
}

func TestEpochRefusals(t *testing.T) {
	good := noisy(1, 5, 2)
	one := func(x float64) stream.Data { return stream.Data{Features: 1, X: []float64{x}, Positive: []bool{true}} }
	for name, c := range map[string]struct {
		data    stream.Data
		method  stream.Method
		learner stream.Learner
		want    error
	}{
		"no rows": {stream.Data{}, all, adatron, model.ErrInvalid},
		"ragged": {stream.Data{Features: 3, X: good.X, Positive: good.Positive}, all, adatron,
			model.ErrInvalid},
		"NaN":               {one(math.NaN()), all, adatron, model.ErrInvalid},
		"huge":              {one(1e200), all, adatron, model.ErrInvalid},
		"huge for ridge":    {one(1e9), stream.BBQ(0.5), adatron, model.ErrInvalid},
		"wide for ridge":    {noisy(1, 1, 8193), stream.BBQ(0.5), adatron, model.ErrInvalid},
		"no policy":         {good, stream.Method{}, adatron, model.ErrInvalid},
		"no rule":           {good, all, stream.Learner{}, model.ErrInvalid},
		"adatron from zero": {good, all, stream.Learner{Rule: model.Adatron{}, Eta: 1}, model.ErrInvalid},
		"overlap": {good, all, stream.Learner{Rule: model.Adatron{}, Eta: 1, Q0: 1, M0: 0.1},
			model.ErrInvalid},
		"oracle": {good, stream.Method{Policy: model.MyopicCost(0.1, model.Noise{})}, adatron, model.ErrNoAnswer},
		"no probability": {good, stream.Method{Policy: blindFunc{func(model.State, float64) float64 { return 2 }}},
			adatron, model.ErrInvalid},
	} {
		if _, err := stream.Epoch(t.Context(), c.data, c.method, c.learner, 1); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
}
