package theory_test

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/margincheck/margincheck/internal/reference"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory"
)

var smallMixture = &model.Mixture{Variances: []float64{1, 2}, Weights: []float64{1}, Means: [][]float64{{1, -0.5}}}

// A policy that ignores the margin only slows the clock: after Q queries the student is that of all at time Q.
func TestARunningBudgetIsSpentAsFarAsItCanBe(t *testing.T) {
	t.Parallel()
	for text, c := range map[string]struct{ horizon, queries float64 }{
		"queries < 0.1*t": {10, 1},
		"queries <= 0.1*t and not (0.1*t < queries)":  {10, 1},
		"queries/(t + 1) < 0.3":                       {10, 3.3},
		"queries < 0.3*sqrt(t)":                       {9, 0.9},
		"queries < log(1 + t)":                        {1e9, math.Log1p(1e9)},
		"queries < 0.1*t^2":                           {10, 7.5}, // From t = 5 the budget grows too fast to spend.
		"queries < sin(t)":                            {4, 1},
		"queries < min(0.3*t, 1)":                     {10, 1},
		"queries < 0.3*t and queries < 1":             {10, 1},
		"queries < 0.3*t + floor(t)/2":                {3.25, 1.9 + 0.25},
		"queries < (t < 2 ? 0.5*t : 0.2*t)":           {10, 2},
		"queries < 0.3*t and t < 2 or t > 3":          {4, 1.6},
		"queries < 0.5*t ? (queries < 1 ? 1 : 0.2):0": {7, 2},
		"s > 0; s(0) = 0.1; ds/dt = 0.3 - queried":    {10, 3.1},
	} {
		want := limitAt(t, adatronWith(model.All{}), c.queries)
		limit, err := theory.Limit(t.Context(),
			problemOf(t, reference.Setting{Policy: "expr:" + text}), []float64{c.horizon})
		if err != nil {
			t.Errorf("%s: %v", text, err)
			continue
		}
		got := limit.Points[0]
		if !(math.Abs(got.Queries-c.queries)+math.Abs(got.Error-want.Error) < 1e-8) || !limit.Slid[0] {
			t.Errorf("%s: got %+v, want %+v", text, got, want)
		}
	}
}

func TestARunningBudgetIsACoinInEverySetting(t *testing.T) {
	t.Parallel()
	for _, s := range []reference.Setting{
		{Rule: "logistic", Noise: "flip:0.1,probit:0.3", Decay: 0.2, EtaSchedule: "anneal:2"},
		{Spectrum: "3:1,0.2:2"},
		{Rule: "perceptron", Mixture: smallMixture},
	} {
		s.Policy = "random:0.25"
		want := limitAt(t, problemOf(t, s), 4)
		s.Policy = "expr:queries < 0.25*t"
		requireClose(t, limitAt(t, problemOf(t, s), 4), want, model.Quantities()[model.Norm2:]...)
	}
}

// Hebb's rule against decay holds q at 2 by querying a share of the samples.
func TestAPathSlidesAlongASwitchInTheNorm(t *testing.T) {
	p := problemOf(t, reference.Setting{Rule: "hebb", Policy: "expr:q < 2", Decay: 0.1})
	limit, err := theory.Limit(t.Context(), p, []float64{0.1, 300})
	if err != nil || !slices.Equal(limit.Slid, []bool{false, true}) {
		t.Fatal(limit, err)
	}
	// At rest γm = αc and 2γ(q − m²) = α, with c = √(2/π).
	c := math.Sqrt(2 / math.Pi)
	m := (math.Sqrt(1+32*c*c) - 1) / (4 * c)
	requireClose(t, limit.Points[1], model.Point{Overlap: m, Norm2: 2}, model.Overlap, model.Norm2)
	spreads, err := theory.Fluctuations(t.Context(), p, []float64{0.1, 3})
	if err != nil || !(spreads[0].SD(model.Error, 1) > 0) || !math.IsNaN(spreads[1].SD(model.Error, 1)) {
		t.Errorf("got the spreads %v, with the error %v", spreads, err)
	}
}

// A huge rate takes q to its switch at once. The policy then queries next to nothing, and only to undo the decay.
// One side is so fast that a difference along its drift overflows.
func TestAPathSlidesWhereOneSideIsFarFasterThanTheOther(t *testing.T) {
	p := problemOf(t, reference.Setting{
		Rule: "expr:max(0.4125*sqrt(q) - h, 0)/2", Policy: "expr:q < 12.4", Noise: "probit:0.0823",
		Eta: 0.349, EtaSchedule: "expr:eta/(t + 1.63e-8)^0.75", Decay: 1.03,
	})
	p.M0, p.Q0 = -1.543480331127246, 3.79
	limit, err := theory.Limit(t.Context(), p, []float64{0.001, 3})
	if err != nil {
		t.Fatal(err)
	}
	if got := limit.Points[0]; !(math.Abs(got.Norm2-12.4) < 1e-8 && got.Queries < 1e-5) {
		t.Errorf("got %+v", got)
	}
	requireClose(t, limitAt(t, p, 3), limit.Points[1], model.Quantities()...)
}

func TestSlidingAlongTwoSwitchesIsRefused(t *testing.T) {
	const text = "expr:abs(margin) < 1 ? queries < 0.3*t : s > 0; s(0) = 0.2; ds/dt = 0.1 - queried*(abs(margin) >= 1)"
	_, err := theory.Limit(t.Context(), problemOf(t, reference.Setting{Policy: text}), []float64{10})
	if !errors.Is(err, model.ErrNoAnswer) || !strings.Contains(err.Error(), "two switches") {
		t.Errorf("got %v", err)
	}
}

func TestASecondSwitchThatRunsLeaveIsSeenWhileThePathSlides(t *testing.T) {
	const text = "expr:queries < 0.1*t + 0.01 and (t < 2 or q <= 1)"
	requireOnASwitch(t, text, problemOf(t, reference.Setting{Policy: text, Eta: 2}), 5)
}
