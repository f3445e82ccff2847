package theory_test

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/margincheck/margincheck/internal/reference"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory"
)

func requireOnASwitch(t *testing.T, name string, p model.Problem, horizon float64) {
	t.Helper()
	if _, err := theory.Limit(t.Context(), p, []float64{horizon}); !errors.Is(err, model.ErrNoAnswer) ||
		!strings.Contains(err.Error(), "lies on a switch") {
		t.Errorf("%s: got %v", name, err)
	}
}

// Adatron at η = 2 keeps q, so each policy stays on its switch, and a run that strays above it stops for good.
func TestASwitchIsSeenInAnyBandAndAtAnyNorm(t *testing.T) {
	t.Parallel()
	for _, q0 := range []float64{1e-8, 1, 1e8} {
		root := math.Sqrt(q0)
		for _, band := range [][2]float64{
			{0, 1.5e-3}, {0.1, 0.5}, {0.7, 1.5}, {2, 4}, {0, 1e-3}, {0.5, 0.51}, {3.5, 3.6},
		} {
			lo, hi := band[0]*root, band[1]*root
			for _, text := range []string{"%g < margin < %g", "%g < -margin < %g"} {
				s := reference.Setting{Policy: fmt.Sprintf("expr:q <= %g and "+text, q0, lo, hi), Eta: 2, Q0: q0}
				requireOnASwitch(t, s.Policy, problemOf(t, s), 100)
			}
			if hi > 1.2*lo && hi > 1e-3*root { // Without declared edges, only a wide band is sure to be looked at.
				p := adatronWith(when(func(s model.State, margin float64) bool {
					return s.Norm2 <= q0 && lo < margin && margin < hi
				}))
				p.Eta, p.Q0 = 2, q0
				requireOnASwitch(t, fmt.Sprint("a Go policy in ", band, " at q = ", q0), p, 100)
			}
		}
	}
}

func TestASwitchIsSeenHoweverLateOrBriefly(t *testing.T) {
	t.Parallel()
	for policy, horizon := range map[string]float64{
		"t > 1e9 and q <= 1":                       2e9,
		"t < 1 or (t > 1e9 and q <= 1)":            2e9,
		"t < 5 or t > 5.2 or q <= 1":               10,
		"queries < 5 or queries > 5.02 or q <= 1":  10,
		"queries < 2 or (t > 5 and q <= 1)":        10,
		"t < 1e6 ? abs(margin) < 1/(1+t) : q <= 1": 2e6,
	} {
		requireOnASwitch(t, policy, problemOf(t, reference.Setting{Policy: "expr:" + policy, Eta: 2}), horizon)
	}
	// A harmless switch, here near t = 0, must not hide a later one.
	const second = "(error > 0.499 or abs(margin) < 3) and (queries < 0.12 or queries > 0.18 or q <= 1)"
	requireOnASwitch(t, second, problemOf(t, reference.Setting{Policy: "expr:" + second, Eta: 2}), 10)
	// Undeclared, it must last while t doubles.
	for from := 1.0; from < 100; from *= 1.5 {
		p := adatronWith(when(func(s model.State, _ float64) bool {
			return s.T < from || s.T > 2.6*from || s.Norm2 <= 1+1e-11
		}))
		p.Eta = 2
		requireOnASwitch(t, fmt.Sprint("a Go policy from t = ", from), p, 4*from)
	}
}

func TestASwitchBeyondTheHorizonPlaysNoPart(t *testing.T) {
	p := problemOf(t, reference.Setting{Policy: "expr:q <= 1 or t < 3", Eta: 2})
	requireClose(t, limitAt(t, p, 2.99), model.Point{Queries: 2.99}, model.Queries)
	// Nor does it when the paths off a harmless switch are followed.
	p = problemOf(t, reference.Setting{
		Policy: "expr:(error > 0.499 or abs(margin) < 3) and (queries < 0.05 or q <= 1)", Eta: 2,
	})
	requireClose(t, limitAt(t, p, 0.04), model.Point{Norm2: 1}, model.Norm2)
}

func TestASwitchIsSeenOnAMixtureAndUnderNoise(t *testing.T) {

	for _, s := range []reference.Setting{
		{Rule: "hebb", Policy: "expr:q > 1 or t == 0", Mixture: smallMixture},
		{Policy: "expr:q <= 1", Eta: 2, Noise: "flip:0.1"},
	} {
		requireOnASwitch(t, s.Policy, problemOf(t, s), 5)
	}
}

// Hebb's rule with the gain c·q, at the rate 1/c, is the same problem for every c.
func TestASmoothGainOfAnySizeIsNoSwitch(t *testing.T) {
	want := limitAt(t, problemOf(t, reference.Setting{Rule: "expr:q", Policy: "all"}), 0.2)
	for _, c := range []float64{1e-6, 1e6} {
		p := problemOf(t, reference.Setting{Rule: fmt.Sprintf("expr:%g*q", c), Policy: "all", Eta: 1 / c})
		requireClose(t, limitAt(t, p, 0.2), want, model.Quantities()...)
	}
}

// A run buys its first label at t = 0, and then every other. The ODE's own path would buy none.
func TestASwitchIsSeenInANetwork(t *testing.T) {
	policyOf := func(text string) model.Policy { return problemOf(t, reference.Setting{Policy: "expr:" + text}).Policy }
	requireOnASwitch(t, "a network", networkProblem(policyOf("queries > 0 or t == 0"), model.GeLU, 1), 2)

	// Runs stay on these switches, and the error of a coarse solution is no departure.
	for policy, queries := range map[string]float64{
		"queries <= 0.1*t": 0.03, "queries >= 0.5*t": 0.3, "queries < 0.1 or (t > 0.2 and queries <= t-0.1)": 0.2,
	} {
		end, err := theory.Curve(t.Context(), networkProblem(policyOf(policy), model.ReLU, 1, 1, 1), []float64{0.3})
		if err != nil || !(math.Abs(end[0].Queries-queries) < 1e-4) {
			t.Errorf("%s: got %+v (%v), want %g queries", policy, end, err, queries)
		}
	}
}
