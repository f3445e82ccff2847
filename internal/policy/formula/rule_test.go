package formula

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/margincheck/margincheck/model"
)

func mustCompileRule(t *testing.T, text string) model.Rule {
	t.Helper()
	rule, err := CompileRule(text, testConstants)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return rule
}

func TestAGainEqualsItsTwin(t *testing.T) {
	near := cmp.Options{cmpopts.EquateApprox(1e-11, 1e-20), cmpopts.EquateNaNs()}
	for text, twin := range map[string]model.Rule{
		"max(-h, 0)": model.Adatron{}, "h < 0 ? -h : 0": model.Adatron{}, "(abs(h) - h)/2": model.Adatron{},
		"h <= 0": model.Perceptron{}, "1": model.Hebb{}, "1/(1 + exp(h))": model.Logistic{},
		"h < k; k = 1": model.Hinge{},
	} {
		rule := mustCompileRule(t, text)
		if !cmp.Equal(model.GainDegree(rule), model.GainDegree(twin), near) || fmt.Sprint(rule) != "expr:"+text {
			t.Errorf("%s prints as %v, and has the degree %g", text, rule, model.GainDegree(rule))
		}
		for _, h := range []float64{-300, -1, 0, 0.5, 1, 7, 300} {
			got, want := [2]float64{rule.Gain(h), rule.Loss(h)}, [2]float64{twin.Gain(h), twin.Loss(h)}
			if !cmp.Equal(got, want, near) {
				t.Errorf("%s at %g: the gain and the loss are %g, want %g", text, h, got, want)
			}
		}
	}
}

func TestKinksOfAGain(t *testing.T) {
	for text, want := range map[string][]float64{
		"max(1 - h, 0)":           {1},
		"abs(h + 2) < 1e-9":       {2 - 1e-9, 2 + 1e-9},
		"min(max(-h, 0), 1e8)":    {1e8},
		"max(sqrt(q)/t - h, 0)":   {0.5},
		"h < 0 and h > -10*error": {10. / 3},
	} {
		kinks, _ := model.Kinks(model.Problem{Rule: mustCompileRule(t, text)}.RuleAt(someState))
		for _, x := range want {
			if !slices.ContainsFunc(kinks, func(k float64) bool { return math.Abs(math.Abs(k)/x-1) < 1e-13 }) {
				t.Errorf("%s: %g is not among %g", text, x, kinks)
			}
		}
	}
}

func TestAGainThatReadsTheStateSaysWhereItJumps(t *testing.T) {
	rule := mustCompileRule(t, "t < T/2 or queries < 1 ? h < m : 0")
	if jump := rule.(model.Timed).NextJump(0); jump != 4 || rule.(model.Blind).Blind() {
		t.Errorf("it jumps at %g, want 4, and must not be blind", jump)
	}
	if got := rule.(model.Switched).Switches(nil, someState); !slices.Equal(got, []float64{2}) {
		t.Errorf("the switches are %g, want queries − 1", got)
	}
}

func TestARateIsTheFormulaItself(t *testing.T) {
	rate, err := CompileRate("t < T ? min(eta, 3/t) : 0.25", testConstants)
	if err != nil {
		t.Fatal(err)
	}
	var got []float64
	for _, now := range []float64{0, 4, 9} {
		eta, _ := model.Problem{Eta: testEta, Rate: rate}.EtaAt(now)
		got = append(got, eta, rate.(model.Timed).NextJump(now))
	}
	if want := []float64{1.5, 2, 0.75, 8, 0.25, math.Inf(1)}; !cmp.Equal(got, want, cmpopts.EquateApprox(1e-15, 0)) {
		t.Errorf("the rates and the next jumps are %g, want %g", got, want)
	}
}
