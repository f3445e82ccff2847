package laws_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/margincheck/margincheck/internal/num/stats"
	"github.com/margincheck/margincheck/internal/study/laws"
	"github.com/margincheck/margincheck/model"
)

func TestAgreementFollowsFromTheNumbers(t *testing.T) {
	// Runs at mean + 1/d ± 10 spread/√d, against a law of 3 and an ODE of late.
	agreement := func(late, mean, spread float64) laws.Agreement {
		row := laws.Row{Late: late, Window: 3}
		row.Value, row.Estimate = 3, laws.Level(model.Error, 0)
		study := laws.Study{}
		for _, d := range []int{100, 400} {
			centre, spread := mean+1/float64(d), 10*spread/math.Sqrt(float64(d))
			runs := slices.Repeat([]float64{centre - spread, centre + spread}, 10)
			row.ByDim = append(row.ByDim, stats.Of(runs))
			study.Ensembles = append(study.Ensembles, laws.Ensemble{Size: laws.Size{D: d, Runs: 20}})
		}
		study.Rows = []laws.Row{row}
		if err := study.Judge(); err != nil {
			t.Fatal(err)
		}
		return study.Agreement()
	}
	for _, c := range []struct {
		late, mean, spread float64
		want               laws.Agreement
	}{
		{3.02, 3.005, 0.01, laws.Agree},
		{3.04, 3, 0.01, laws.TooEarly},
		{math.NaN(), 3, 0.01, laws.TooEarly},
		{3, 3.2, 0.01, laws.Differ},
		{3, 2.97, 0.01, laws.Differ},
		{3, 3.03, 1, laws.Unresolved},
	} {
		if got := agreement(c.late, c.mean, c.spread); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestAnEarlyODESaysWhenItArrives(t *testing.T) {
	adatron := func(policy model.Policy, eta, delta float64) model.Problem {
		return model.Problem{Rule: model.Adatron{}, Policy: policy, Eta: eta, Delta: delta, Q0: 1}
	}
	decaying := adatron(model.MyopicCost(0.1, model.Noise{}), 2, 0.1)
	decaying.Decay = 0.1
	for name, c := range map[string]struct {
		problem      model.Problem
		extrapolated bool
	}{
		"Δ near ½":            {adatron(model.MyopicCost(0.499999, model.Noise{}), 1, 0.499999), false},
		"K near the critical": {adatron(model.KOverT{K: 7.9}, 2, 0.1), false},
		"q out of range":      {decaying, true},
	} {
		s, err := laws.Run(t.Context(), c.problem, laws.Design{})
		if err != nil || s.Agreement() != laws.TooEarly || !(s.Arrives > s.Late.To) ||
			s.Arrives > s.SolvedTo != c.extrapolated {
			t.Fatalf("%s: %v, %s, arriving at %g, solved to %g", name, err, s.Agreement(), s.Arrives, s.SolvedTo)
		}
		if c.extrapolated { // The gap, of about 20/t, is 1% near t = 2000.
			if s.Arrives != 1e4 {
				t.Errorf("%s: arriving at %g, want 1e4", name, s.Arrives)
			}
			continue
		}
		later, err := laws.Run(t.Context(), c.problem, laws.Design{Horizon: s.Arrives})
		if err != nil || later.Agreement() != laws.Agree {
			t.Errorf("%s: at t = %g: %v, %s", name, s.Arrives, err, later.Agreement())
		}
	}
}

// K/√q ends above its critical value, but the threshold has closed before the student turns to the teacher.
func TestALawThatNeverSetsInIsRefused(t *testing.T) {
	p := model.Problem{Rule: model.Adatron{}, Policy: model.KOverT{K: 2.34}, Eta: 0.5, Delta: 0.1, M0: -0.9, Q0: 1}
	if s, err := laws.Run(t.Context(), p, laws.Design{}); !strings.Contains(fmt.Sprint(err), "stalls before") {
		t.Errorf("got %q, %v", s.Summary, err)
	}
}

// At η = 2 the ODE's q is constant, while that of a run grows at a rate of order 1/d.
func TestADefaultHorizonKeepsTheRunsInRange(t *testing.T) {
	p := model.Problem{
		Rule: model.Adatron{}, Policy: model.All{}, Eta: 2, Delta: 0.1, Q0: 1, Noise: model.Noise{Flip: 0.1},
	}
	s, err := laws.Run(t.Context(), p, laws.Design{Sizes: []laws.Size{{D: 32, Runs: 2}}})
	if err != nil || s.Window.To != laws.LeastHorizon {
		t.Errorf("the window is %v: %v", s.Window, err)
	}
}
