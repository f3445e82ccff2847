package baseline_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/margincheck/margincheck/internal/catalog"
	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/internal/policy/baseline"
	"github.com/margincheck/margincheck/internal/proptest"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory"
)

func TestMain(m *testing.M) { proptest.Main(m) }

var learner = model.Problem{Rule: model.Adatron{}, Eta: 1, Delta: 0.1, Q0: 1}

func start(t *testing.T, text string) model.Selector {
	t.Helper()
	p, _, err := catalog.WithPolicy(t.Context(), learner, text, 1)
	if err != nil {
		t.Fatal(err)
	}
	return p.Adaptive.Start(10, rand.New(rng.New(1)))
}

// Each script was worked out by hand. A sample is queried if its probability is above 0.
func TestSelectorsFollowTheirDefinitions(t *testing.T) {
	type sample struct {
		q, margin float64
		wrong     bool
		prob      float64
	}
	for text, script := range map[string][]sample{
		"halving:2": {
			{q: 0, margin: 0, wrong: true, prob: 1}, // w = 0 sets no threshold
			{q: 4, margin: -2, prob: 1},             // s = √q = 2
			{q: 9, margin: 2.1, prob: 0},            // s stays, and so does the streak
			{q: 9, margin: 2, wrong: true, prob: 1}, // clears the streak
			{q: 9, margin: 2, prob: 1},
			{q: 9, margin: 3, prob: 0},
			{q: 9, margin: 2, prob: 1}, // the second in a row: s = 1
			{q: 9, margin: 1.1, prob: 0},
			{q: 9, margin: 1, prob: 1},
			{q: 9, margin: 1, prob: 1},
			{q: 9, margin: 0.6, prob: 0},
		},
		"adaptive-b:0.5": {
			{margin: 0.5, prob: 0.5},
			{margin: -1.5, wrong: true, prob: 0.25},
			{margin: 0, wrong: true, prob: 1},
			{margin: 0, wrong: true, prob: 1},
			{margin: 3, prob: 0.25}, // b = 0.5 √4
		},
		"fixed-uncertainty:0.5": {{margin: 1.09, prob: 1}, {margin: -1.1, prob: 0}}, // logit 0.75 = 1.0986
		"fixed-uncertainty:0.0199": {
			{prob: 1}, {prob: 1}, {prob: 0}, {prob: 1}, {prob: 0}, // a = 0, 1, 1.99, 1.9701, 2.95
		},
		"variable-uncertainty:1,0.25": {
			{margin: 5, prob: 1},    // θ = 1
			{margin: 1.1, prob: 0},  // θ = 0.75
			{margin: 2.7, prob: 1},  // θ = 0.9375, whose logit is 2.708
			{margin: 0.87, prob: 0}, // θ = 0.703, whose logit is 0.862
		},
		"variable-uncertainty:0.00995,0.25": {
			{margin: 5, prob: 1},
			{margin: 0, prob: 0},   // the gate is shut, so θ stays at 0.75
			{margin: 1.1, prob: 0}, // open again
		},
	} {
		selector := start(t, text)
		for i, s := range script {
			got := selector.Prob(model.State{Norm2: s.q}, s.margin)
			if got != s.prob {
				t.Errorf("%s: sample %d has probability %g, want %g", text, i+1, got, s.prob)
			}
			selector.Observe(got > 0, s.wrong)
		}
	}
}

func TestRandomisedStrategiesHaveTheirRates(t *testing.T) {
	const draws = 40_000
	// A first sample with confidence ½ meets θ = 1.
	for text, want := range map[string]float64{
		"random-uncertainty:1":           0.69146, // P(ξ > ½) = Φ(½)
		"random-uncertainty:1,0.01,0.25": 0.97725, // Φ(2)
		"split:0.2":                      0.9 + 0.1*0.2,
	} {
		selector, sum := start(t, text), 0.0
		for range draws {
			sum += selector.Prob(model.State{}, 0)
		}
		if got := sum / draws; math.Abs(got-want) > 5*math.Sqrt(want*(1-want)/draws) {
			t.Errorf("%s queries %g of first samples, want %g", text, got, want)
		}
	}
}

func TestFirstIsAllAndThenNone(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		until := proptest.LogUniform(1e-3, 5).Draw(t, "until")
		first, all := learner, learner
		first.Policy, all.Policy = baseline.First{Until: until}, model.All{}
		got, err := theory.Limit(t.Context(), first, []float64{10})
		if err != nil {
			t.Fatal(err)
		}
		stopped, err := theory.Limit(t.Context(), all, []float64{until})
		if err != nil {
			t.Fatal(err)
		}
		want := stopped.Points[0]
		want.Mistakes = want.Error * (10 - until)
		want.Cost += want.Mistakes
		for _, q := range model.Quantities() {
			if !(math.Abs(got.Points[0].Get(q)-want.Get(q)) < 1e-7) {
				t.Fatalf("%v is %g, want %g", q, got.Points[0].Get(q), want.Get(q))
			}
		}
	})
}

func TestBadParametersAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"halving":                     "halving:R",
		"halving:0":                   "at least 1",
		"halving:2.5":                 "whole number",
		"halving:2,3":                 "halving:R",
		"adaptive-b:0":                "above 0",
		"first:-1":                    "at least 0",
		"split:1.5":                   "from 0 to 1",
		"split:0.5,1":                 "STEP",
		"split:0.5,0.1,1":             "split:B[,STEP]",
		"random-uncertainty:1,0.1,-1": "SD",
	} {
		_, _, err := catalog.WithPolicy(t.Context(), learner, text, 1)
		if !errors.Is(err, model.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want bad input that says %q", text, err, want)
		}
	}
}
