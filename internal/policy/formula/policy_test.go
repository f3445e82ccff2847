package formula

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/margincheck/margincheck/model"
)

func TestRatesReadTheOutcomeAndTheMemory(t *testing.T) {
	p := mustCompile(t, "abs(margin) < s; dn/dt = wrong ? 7*s : margin; s(0) = 2*k; ds/dt = n + gap; n(0) = T; "+
		"gap = 10*queried + 100*wrong; k = 1.5")
	want := []model.Variable{{Name: "s", Start: 3}, {Name: "n", Start: 8}}
	if got := p.Variables(); !slices.Equal(got, want) {
		t.Fatalf("the variables are %v, want %v", got, want)
	}
	s := model.Problem{Policy: p, Q0: 1}.Start()
	for _, c := range []struct {
		queried, wrong bool
		want           model.Memory
	}{{false, false, model.Memory{8, -1}}, {true, false, model.Memory{18, -1}}, {true, true, model.Memory{118, 21}}} {
		if got := p.Rates(s, -1, c.queried, c.wrong); got != c.want {
			t.Errorf("queried %t and wrong %t give the rates %g, want %g", c.queried, c.wrong, got, c.want)
		}
	}
	if p.Prob(s, 2.9) != 1 || p.Prob(s, 3.1) != 0 {
		t.Error("the policy does not read its threshold")
	}
}

func TestThePromisesOfAPolicyCoverItsRates(t *testing.T) {
	p := mustCompile(t, "abs(margin) < 1; s(0) = 5; ds/dt = (wrong and margin < -2) + (t > 6) + (s < 4) + error")
	s := someState
	s.Memory = model.StartMemory(p)
	edges, jump, switches := p.Edges(nil, s), p.NextJump(0), p.Switches(nil, s)
	if !slices.Contains(edges, -2) || math.Abs(jump-6) > 1e-14 || !slices.Equal(switches, []float64{1}) || p.Blind() {
		t.Errorf("edges %g, next jump %g, switches %g, blind %t", edges, jump, switches, p.Blind())
	}
	var problem model.Problem
	if p.Assign(&problem); problem.Features() != model.SlowMemory {
		t.Errorf("it became %v, which has no memory", problem.Policy)
	}
}

func TestARateThatReadsDMakesASelector(t *testing.T) {
	var problem model.Problem
	mustCompile(t, "s; s(0) = 0.5; ds/dt = d*s*(queried ? -0.5 : 1e60)").Assign(&problem)
	if problem.Policy != nil || !problem.Adaptive.(model.Blind).Blind() {
		t.Fatalf("it became the policy %v, or is not blind", problem.Policy)
	}
	for _, d := range []int{4, 1024} {
		selector := problem.Adaptive.Start(d, nil)
		for _, want := range []float64{0.5, 0.25, 0.125} {
			if got := selector.Prob(someState, 0); got != want {
				t.Errorf("at d = %d the probability is %g, want %g", d, got, want)
			}
			selector.Observe(true, false)
		}
		for range 2 {
			selector.Observe(false, false)
		}
		err := model.NewProbError(selector, someState, 0, selector.Prob(someState, 0))
		if !math.IsNaN(err.Prob) || !strings.Contains(err.Error(), "variable s overflows") {
			t.Errorf("after an overflow: %v", err)
		}
	}
}

func TestATemplateKeepsItsTermsAndVariables(t *testing.T) {
	template, err := Parse("s < g; a = 1..3; s(0) = a; g = b*t; ds/dt = -b; b = [1, 2]")
	const want = "s < g; s(0) = a; g = b*t; ds/dt = -b; a = 2.5; b = 2"
	if err != nil || template.With([]float64{2.5, 2}) != want {
		t.Errorf("got %+v and %v, want %s", template, err, want)
	}
	if _, err := ParseRule("s*h; s(0) = 1; ds/dt = 1"); !errors.Is(err, model.ErrInvalid) {
		t.Errorf("a rule with a variable: got %v", err)
	}
}
