package theory_test

import (
	"context"
	"flag"
	"math"
	"os"
	"testing"

	"pgregory.net/rapid"

	"github.com/margincheck/margincheck/internal/evidence"
	"github.com/margincheck/margincheck/internal/proptest"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/model/modeltest"
	"github.com/margincheck/margincheck/theory"
)

// A draw solves an ODE or two, so only the full tier takes rapid's usual 100.
func TestMain(m *testing.M) {
	if !evidence.FullTier() && os.Getenv("RAPID_CHECKS") == "" {
		if err := flag.Set("rapid.checks", "30"); err != nil {
			panic(err)
		}
	}
	proptest.Main(m)
}

// forProblems checks a property of a drawn problem and horizon.
func forProblems(t *testing.T, property func(t *rapid.T, p model.Problem, horizon float64)) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		property(t, modeltest.Problem(0).Draw(t, "problem"), modeltest.Horizon().Draw(t, "horizon"))
	})
}

func limitAt(t rapid.TB, p model.Problem, horizon float64) model.Point {
	t.Helper()
	limit, err := theory.Limit(context.Background(), p, []float64{horizon})
	if err != nil {
		t.Fatalf("%+v: %v", p, err)
	}
	return limit.Points[0]
}

// requireClose allows the accuracy that Limit promises.
func requireClose(t rapid.TB, got, want model.Point, quantities ...model.Quantity) {
	t.Helper()
	for _, q := range quantities {
		if !(math.Abs(got.Get(q)-want.Get(q)) <= 1e-8*math.Abs(want.Get(q))+1e-10) {
			t.Fatalf("%s = %.12g, want %.12g", q, got.Get(q), want.Get(q))
		}
	}
}

func TestCountsFitInTheTime(t *testing.T) {
	forProblems(t, func(t *rapid.T, p model.Problem, horizon float64) {
		end := limitAt(t, p, horizon)
		if !(end.Queries >= 0 && end.Mistakes >= 0 && end.Queries+end.Mistakes <= horizon*(1+1e-10)) {
			t.Fatalf("Q = %g and M = %g at t = %g", end.Queries, end.Mistakes, horizon)
		}
	})
}

func TestNoneLeavesTheStudentAlone(t *testing.T) {
	forProblems(t, func(t *rapid.T, p model.Problem, horizon float64) {
		p.Policy = model.None{}
		wrong := math.Acos(p.M0/math.Sqrt(p.Q0)) / math.Pi
		want := model.Point{Overlap: p.M0, Norm2: p.Q0, Error: wrong, Mistakes: wrong * horizon, Cost: wrong * horizon}
		requireClose(t, limitAt(t, p, horizon), want, model.Quantities()...)
	})
}

func TestRandomIsAllOnASlowerClock(t *testing.T) {
	forProblems(t, func(t *rapid.T, p model.Problem, horizon float64) {
		rate := proptest.LogUniform(1e-6, 1).Draw(t, "rate")
		p.Policy = model.All{}
		all := limitAt(t, p, horizon)
		requireClose(t, all, model.Point{Cost: p.Delta * horizon}, model.Mistakes, model.Cost)
		p.Policy = model.Random{P: rate}
		requireClose(t, limitAt(t, p, horizon/rate), all, model.Overlap, model.Norm2, model.Queries)
	})
}

func TestAdatronIsScaleFree(t *testing.T) {
	forProblems(t, func(t *rapid.T, p model.Problem, horizon float64) {
		c := proptest.LogUniform(1e-8, 1e8).Draw(t, "scale")
		p.Rule, p.Policy = model.Adatron{}, model.Band{Lo: 0.1, Hi: 1}
		want := limitAt(t, p, horizon)
		p.M0, p.Q0, p.Policy = c*p.M0, c*c*p.Q0, model.Band{Lo: 0.1 * c, Hi: c}
		requireClose(t, limitAt(t, p, horizon), want, model.Error, model.Queries, model.Mistakes)
	})
}

// The one-sided policy declares no edges, so this tests the scan as well.
func TestOnlyTheEvenPartOfAPolicyMatters(t *testing.T) {
	forProblems(t, func(t *rapid.T, p model.Problem, horizon float64) {
		s := p.Start()
		s.T = horizon
		policy := p.Policy
		whole, err := theory.Drift(p, s)
		if err != nil {
			t.Fatal(err)
		}
		p.Policy = model.PolicyFunc(func(s model.State, margin float64) float64 {
			return (policy.Prob(s, margin) + policy.Prob(s, -margin)) * (1 + math.Copysign(1, margin)) / 4
		})
		half, err := theory.Drift(p, s)
		if err != nil {
			t.Fatal(err)
		}
		half.Overlap, half.Norm2, half.Queries = 2*half.Overlap, 2*half.Norm2, 2*half.Queries
		requireClose(t, half, whole, model.Overlap, model.Norm2, model.Queries)
	})
}
