package theory_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/margincheck/margincheck/internal/reference"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory"
)

// The quantities of a policy's first two variables.
var first, second = model.VariableQuantity(0), model.VariableQuantity(1)

func requireSameCovariance(t rapid.TB, got, want, scale float64) {
	t.Helper()
	if !(math.Abs(got-want) <= 1e-5*scale) {
		t.Fatalf("d times the covariance is %.9g, want %.9g", got, want)
	}
}

func TestAVariableThatCountsQueriesEqualsThem(t *testing.T) {
	t.Parallel()
	const own, builtIn = "expr:abs(margin) < 2/(1 + n); n(0) = 0; dn/dt = queried", "expr:abs(margin) < 2/(1 + queries)"
	for _, s := range []reference.Setting{
		{Rule: "logistic", Noise: "flip:0.1,probit:0.3", Decay: 0.2, EtaSchedule: "anneal:2"},
		{Spectrum: "3:1,0.2:2"},
		{Rule: "perceptron", Mixture: smallMixture},
	} {
		s.Policy = own
		p := problemOf(t, s)
		s.Policy = builtIn
		twin := problemOf(t, s)
		want, spread, wantSpread := limitAt(t, twin, 2), spreadAt(t, p, 2), spreadAt(t, twin, 2)
		want.Set(first, want.Queries)
		requireClose(t, limitAt(t, p, 2), want, p.Quantities()[model.Norm2:]...)
		for _, q := range model.Quantities()[model.Norm2:] {
			requireSameCovariance(t, spread.Of(q, q), wantSpread.Of(q, q), 1)
			requireSameCovariance(t, spread.Of(q, first), wantSpread.Of(q, model.Queries), 1)
		}
		if s.Spectrum == "" && s.Mixture == nil {
			got, want := predictionAt(t, p, 100, 2).Mean[0], predictionAt(t, twin, 100, 2).Mean[0]
			if !(math.Abs(got.Get(first)-want.Queries)+math.Abs(got.Error-want.Error) < 1e-7) {
				t.Errorf("the mean at d = 100 is %+v, want %+v", got, want)
			}
		}
	}
}

// Under the perceptron a mistake adds η(η − 2|ω|) to d·q. So a variable can follow any
// drawn sum of q, Q and t. It must have the limit and the covariances of that sum.
func TestAVariableWithADrawnRateFollowsWhatItMirrors(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(r *rapid.T) {
		draw := func(name string) float64 { return float64(rapid.IntRange(-20, 20).Draw(r, name)) / 10 }
		a, b, c, start, centre := draw("of q"), draw("of Q"), draw("of t"), draw("start"), draw("centre")
		text := fmt.Sprintf("expr:0.9*(abs(margin - %g) < 1); s(0) = %g; ", centre, start) +
			fmt.Sprintf("ds/dt = %g*wrong*(1 - 2*abs(margin)) + %g*queried + %g", a, b, c)
		noise := rapid.SampledFrom([]string{"none", "flip:0.2", "probit:1"}).Draw(r, "noise")
		p := problemOf(t, reference.Setting{Rule: "perceptron", Policy: text, Noise: noise, M0: 0.5})
		const horizon = 0.05
		curve, err := theory.Curve(context.Background(), p, []float64{horizon})
		if err != nil {
			r.Fatal(err)
		}
		x := curve[0]
		want := start + a*(x.Norm2-1) + b*x.Queries + c*horizon
		if !(math.Abs(x.Get(first)-want) < 1e-7) {
			r.Fatalf("s = %.9g, want %.9g", x.Get(first), want)
		}
		spread := spreadAt(r, p, horizon)
		for _, q := range p.Quantities() {
			requireSameCovariance(r, spread.Of(first, q),
				a*spread.Of(model.Norm2, q)+b*spread.Of(model.Queries, q), 0.1)
		}
	})
}

// With ds/dt = ω − s and no queries, s has the mean 0 and d·Var s = (1 − e^(−2t))/2. So s² has the bias of that.
func TestAVariableThatStaysAtZeroHasASpreadAndBiasesItsSquare(t *testing.T) {
	p := problemOf(t, reference.Setting{Policy: "expr:0; s(0) = 0; ds/dt = margin - s; u(0) = 0; du/dt = s^2"})
	got, variance := predictionAt(t, p, 100, 2), -math.Expm1(-4)/2
	sd, mean := got.SD[0].Get(first), got.Mean[0].Get(second)
	if !(math.Abs(100*sd*sd-variance) < 1e-6 && math.Abs(100*mean-(1-variance/2)) < 1e-5) {
		t.Errorf("s has the spread %g, and u the mean %g", sd, mean)
	}
}

func TestAThresholdKeepsItsDigitsAsItShrinks(t *testing.T) {
	p := problemOf(t, reference.Setting{Policy: "expr:abs(margin) < s; s(0) = 2; ds/dt = -s^2/9"})
	twin := problemOf(t, reference.Setting{Policy: "expr:abs(margin) < 9/(t + 4.5)"})
	got, want := limitAt(t, p, 1e9), limitAt(t, twin, 1e9)
	if !(math.Abs(got.Error/want.Error-1) < 1e-8 && math.Abs(got.Get(first)*(1e9+4.5)/9-1) < 1e-8) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestAPathOnASwitchOfAVariableIsRefusedIfRunsLeaveIt(t *testing.T) {
	for _, text := range []string{
		"expr:0.5*(s >= 1); s(0) = 1; ds/dt = queried - 0.5",
		"expr:0.5; s(0) = 1; ds/dt = queried - 0.5 + (s > 1)",
	} {
		requireOnASwitch(t, text, problemOf(t, reference.Setting{Policy: text}), 3)
	}
	harmless := problemOf(t, reference.Setting{Policy: "expr:s >= 0; s(0) = 0; ds/dt = queried"})
	requireClose(t, limitAt(t, harmless, 3), model.Point{Queries: 3}, model.Queries)
}

func TestABadVariableIsNamed(t *testing.T) {
	for rate, says := range map[string]string{
		"s^2": "variable s overflows", "50*s": "variable s overflows", "log(margin)": "variable s",
		"1/margin": "variable s", // It is odd, but has no mean.
	} {
		p := problemOf(t, reference.Setting{Policy: "expr:abs(margin) < s; s(0) = 1; ds/dt = " + rate})
		if _, err := theory.Curve(t.Context(), p, []float64{10}); !errors.Is(err, model.ErrInvalid) ||
			!strings.Contains(err.Error(), says) {
			t.Errorf("%s: got %v", rate, err)
		}
	}
}

func BenchmarkEstimateWithMemory(b *testing.B) {
	for name, text := range map[string]string{
		"threshold": "expr:abs(margin) < s; s(0) = 2; ds/dt = 3*s*(wrong - 0.3*queried)",
		"sliding":   "expr:queries < 0.1*t + 0.01 and abs(margin) < 1",
		"no memory": "inner:1",
	} {
		p := problemOf(b, reference.Setting{Policy: text})
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := theory.Curve(b.Context(), p, []float64{10}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
