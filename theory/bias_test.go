package theory_test

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/margincheck/margincheck/internal/reference"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/theory"
)

func predictionAt(t *testing.T, p model.Problem, d int, horizon float64) theory.Prediction {
	t.Helper()
	prediction, err := theory.AtDimension(t.Context(), p, d, []float64{horizon})
	if err != nil {
		t.Fatal(err)
	}
	return prediction
}

// From m = 0, Hebb's rule under all has b = −2η²t/π for q, and 0 for m.
func TestBiasOfHebbsRuleIsExact(t *testing.T) {
	p := model.Problem{Rule: model.Hebb{}, Policy: model.All{}, Eta: 0.7, Q0: 2}
	biases, err := theory.Bias(t.Context(), p, []float64{0, 0.5, 0.5, 100})
	if err != nil || len(biases) != 4 {
		t.Fatal(biases, err)
	}
	for _, b := range biases {
		want := -2 * p.Eta * p.Eta * b.T / math.Pi
		if !(math.Abs(b.Norm2-want) <= 1e-4*b.T && math.Abs(b.Overlap) <= 1e-5) {
			t.Errorf("got %+v, want %g for q and 0 for m", b, want)
		}
	}
}

// meanQueries follows the exact law of the count of a policy that reads only the time and the queries.
func meanQueries(policy model.Policy, d int, horizon float64) (mean float64) {
	steps := int(math.Round(horizon * float64(d)))
	law := make([]float64, steps+1)
	law[0] = 1
	for i := range steps {
		for k := i; k >= 0; k-- {
			s := model.State{T: float64(i) / float64(d), Queries: float64(k) / float64(d)}
			moved := law[k] * policy.Prob(s, 0)
			law[k], law[k+1], mean = law[k]-moved, law[k+1]+moved, mean+moved/float64(d)
		}
	}
	return mean
}

func TestTheMeanAtADimensionHoldsAcrossKinksAndJumpsInTime(t *testing.T) {
	t.Parallel()
	const d, horizon = 200, 2.0013
	for _, text := range []string{
		"exp(-queries)", "min(0.7, 1.2 - queries)", "max(0.3, 0.8 - queries)", "min(0.8, 0.5/t)",
		"t < 1 ? 0.9 : 0.2", "t <= 1 ? 0.9 : 0.2", "t < 0.5013 ? 0.1 : 1/(1 + queries)", "t > 0 ? 0.5 : 0",
	} {
		p := problemOf(t, reference.Setting{Policy: "expr:" + text})
		got, want := predictionAt(t, p, d, horizon).Mean[0].Queries, meanQueries(p.Policy, d, horizon)
		if !(math.Abs(got-want) < 0.5/(d*d)) {
			t.Errorf("%s: the mean of Q is off by %.3g/d", text, d*(got-want))
		}
	}
}

func TestBiasIsUnknownAfterAJump(t *testing.T) {
	for _, text := range []string{"t < 1 ? 0.9 : 0.2", "queries < 0.9 ? 0.9 : 0.2"} {
		b, err := theory.Bias(t.Context(), problemOf(t, reference.Setting{Policy: "expr:" + text}), []float64{0.5, 2})
		if err != nil || math.IsNaN(b[0].Error) || !math.IsNaN(b[1].Error) {
			t.Errorf("%s: got %v, with the error %v", text, b, err)
		}
	}
	p := problemOf(t, reference.Setting{Policy: "all", Spectrum: "1:1,2:1"})
	if _, err := theory.Bias(t.Context(), p, []float64{1}); !errors.Is(err, model.ErrNoAnswer) {
		t.Errorf("on a spectrum: got %v", err)
	}
}

func TestAPredictionSaysWhatItLacks(t *testing.T) {
	for says, c := range map[string]struct {
		setting  reference.Setting
		mean, sd bool // whether q has them
	}{
		"too small":  {reference.Setting{Policy: "all", Decay: 10}, false, false},
		"isotropic":  {reference.Setting{Policy: "all", Spectrum: "1:1,2:1"}, false, true},
		"has jumped": {reference.Setting{Policy: "expr:queries < 0.3 ? 0.5 : 1"}, false, true},
		"slides":     {reference.Setting{Policy: "expr:queries < 0.3*t"}, false, false},
		"changes s":  {reference.Setting{Policy: "expr:0; s(0) = 0; ds/dt = 3*s*(1 - s) + margin"}, false, false},
		"both sides": {reference.Setting{Policy: "expr:0.5*(queries < 0.52)"}, false, false},
		"order 1/d":  {reference.Setting{Policy: "all", Eta: 2}, true, false},
	} {
		got := predictionAt(t, problemOf(t, c.setting), 50, 1)
		if math.IsNaN(got.Mean[0].Norm2) == c.mean || math.IsNaN(got.SD[0].Norm2) == c.sd ||
			!strings.Contains(strings.Join(got.Warnings, "\n"), says) {
			t.Errorf("%s: got %+v", says, got)
		}
	}
}

// Runs scatter to both sides of such a kink, which moves their mean by O(1/√d).
func TestNothingIsPredictedAlongAKink(t *testing.T) {
	for _, text := range []string{
		"abs(margin) < 0.5 + abs(s); s(0) = 0; ds/dt = margin",
		"abs(margin) < 0.5 + max(s, 0); s(0) = 0; ds/dt = margin - s",
		"0.5 + abs(queries - 0.5*t)/4",
	} {
		p := problemOf(t, reference.Setting{Policy: "expr:" + text})
		for _, horizon := range []float64{0.005, 1} {
			bias, err := theory.Bias(t.Context(), p, []float64{horizon})
			sd := spreadAt(t, p, horizon).SD(model.Queries, 1)
			if err != nil || !math.IsNaN(bias[0].Queries) || !math.IsNaN(sd) {
				t.Errorf("%s: got the bias %v and the spread %g, with the error %v", text, bias, sd, err)
			}
		}
	}
}

// The drift has an undeclared kink where the variable changes sign.
func TestTheBiasIsRightOrUnknownAfterAVariableClosesTheBand(t *testing.T) {
	t.Parallel()
	p := problemOf(t, reference.Setting{Policy: "expr:abs(margin) < s; s(0) = 1; ds/dt = -0.3 - queried"})
	bias, err := theory.Bias(t.Context(), p, []float64{3})
	if err != nil {
		t.Fatal(err)
	}
	const d = 50
	runs, err := sim.Ensemble(t.Context(), p, sim.Options{D: d, Runs: 40000, Times: []float64{3}, Seed: 1})
	if err != nil {
		t.Fatal(err)
	}
	measured := d * (runs.Mean[0].Queries - limitAt(t, p, 3).Queries)
	if math.Abs(bias[0].Queries-measured) > 4*d*runs.SE[0].Queries {
		t.Errorf("the bias of Q is %g, but runs have %g", bias[0].Queries, measured)
	}
}
